find_package(fmt REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)

bloomfront_library(server
  PUBLIC bloomfront_store bloomfront_protocol bloomfront_logs bloomfront_web bloomfront_config
  PRIVATE fmt::fmt ${ZSTD_LIBRARY})
bloomfront_module(server nats nats_module.cpp PkgConfig::nats Threads::Threads)
