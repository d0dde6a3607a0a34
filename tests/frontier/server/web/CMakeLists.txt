bloomfront_test(web bloomfront_web PkgConfig::httplib)
