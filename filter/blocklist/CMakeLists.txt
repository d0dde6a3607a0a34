find_package(fmt REQUIRED)

bloomfront_library(blocklist PUBLIC bloomfront_bloom bloomfront_url
                   PRIVATE bloomfront_logs absl::flat_hash_map absl::inlined_vector absl::strings
                           fmt::fmt)
