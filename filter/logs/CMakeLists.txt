pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)

bloomfront_library(logs PRIVATE bloomfront_url PkgConfig::ISAL ${ZSTD_LIBRARY} absl::strings
                   fmt::fmt simdjson::simdjson)
