find_package(fmt REQUIRED)
find_package(absl REQUIRED)

foreach(name url seen logs replay blocklist protocol core store web server)
  list(APPEND libraries $<TARGET_NAME_IF_EXISTS:bloomfront_${name}>)
endforeach()
bloomfront_library(cli PUBLIC bloomfront_config PRIVATE ${libraries} fmt::fmt absl::strings)

add_executable(bloomfront main.cpp)
target_link_libraries(bloomfront PRIVATE bloomfront_cli)
bloomfront_warnings(bloomfront)
