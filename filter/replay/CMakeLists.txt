find_package(absl REQUIRED)
find_package(fmt REQUIRED)

bloomfront_library(replay PUBLIC bloomfront_seen bloomfront_logs bloomfront_url
                   PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings fmt::fmt)
# GCC 12 would copy each fingerprint and URL through the stack as one vector, and that load must wait
# for the two halves to be stored.
target_compile_options(bloomfront_replay PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
