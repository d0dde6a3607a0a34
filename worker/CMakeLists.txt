find_package(fmt REQUIRED)
pkg_check_modules(fetching REQUIRED IMPORTED_TARGET GLOBAL libcurl libcrypto libisal libbrotlidec libzstd)
find_library(EXPAT NAMES libexpat.a expat REQUIRED)

bloomfront_library(worker
  PUBLIC bloomfront_protocol bloomfront_config bloomfront_url PkgConfig::fetching
         absl::flat_hash_set
  PRIVATE ${EXPAT} fmt::fmt absl::strings)

bloomfront_program(bloomfront-worker worker)
