pkg_check_modules(GUMBO REQUIRED IMPORTED_TARGET gumbo)
find_package(ZLIB REQUIRED)
bloomfront_test(extract bloomfront_worker bloomfront_url PkgConfig::GUMBO ZLIB::ZLIB)
