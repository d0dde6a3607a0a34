find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
bloomfront_library(seen PUBLIC bloomfront_bloom PRIVATE ${RE2_LIBRARY})
