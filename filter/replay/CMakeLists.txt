find_package(fmt REQUIRED)

bloomfront_library(replay PUBLIC bloomfront_seen bloomfront_logs bloomfront_url
                   PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings fmt::fmt)
bloomfront_avoid_store_stalls(replay)
