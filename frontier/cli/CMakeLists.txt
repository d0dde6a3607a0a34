find_package(fmt REQUIRED)

bloomfront_library(cli
  PUBLIC bloomfront_config bloomfront_logs
  PRIVATE bloomfront_replay bloomfront_blocklist bloomfront_server fmt::fmt absl::strings)

bloomfront_program(bloomfront cli)
