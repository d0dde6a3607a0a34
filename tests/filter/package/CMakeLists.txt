bloomfront_test(package)
