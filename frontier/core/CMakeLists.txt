find_package(fmt REQUIRED)

bloomfront_library(core
  PUBLIC bloomfront_seen bloomfront_url bloomfront_blocklist bloomfront_wire
         absl::flat_hash_map absl::flat_hash_set
  PRIVATE absl::strings fmt::fmt)
bloomfront_avoid_store_stalls(core)
