pkg_check_modules(GUMBO REQUIRED IMPORTED_TARGET gumbo)
bloomfront_test(extract bloomfront_worker PkgConfig::GUMBO)
