find_package(fmt REQUIRED)
find_package(absl REQUIRED)

bloomfront_library(cli
  PUBLIC bloomfront_config bloomfront_logs
  PRIVATE bloomfront_replay bloomfront_blocklist bloomfront_server fmt::fmt absl::strings)

add_executable(bloomfront main.cpp)
target_link_libraries(bloomfront PRIVATE bloomfront_cli)
bloomfront_warnings(bloomfront)
# Each shared library, and each page of pointers to relocate, costs every command start-up time.
target_link_options(bloomfront PRIVATE LINKER:--as-needed LINKER:--gc-sections)
