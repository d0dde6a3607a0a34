find_package(fmt REQUIRED)
find_package(absl REQUIRED)
pkg_check_modules(fetching REQUIRED IMPORTED_TARGET GLOBAL libcurl libcrypto libisal libbrotlidec libzstd)
find_library(EXPAT NAMES libexpat.a expat REQUIRED)

bloomfront_library(worker
  PUBLIC bloomfront_protocol bloomfront_config bloomfront_url PkgConfig::fetching
         absl::flat_hash_set
  PRIVATE ${EXPAT} fmt::fmt absl::strings)

add_executable(bloomfront-worker main.cpp)
target_link_libraries(bloomfront-worker PRIVATE bloomfront_worker)
bloomfront_warnings(bloomfront-worker)
