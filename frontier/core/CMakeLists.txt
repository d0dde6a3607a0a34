find_package(absl REQUIRED)
find_package(fmt REQUIRED)

bloomfront_library(core
  PUBLIC bloomfront_seen bloomfront_url bloomfront_blocklist bloomfront_wire
         absl::flat_hash_map absl::flat_hash_set
  PRIVATE absl::strings fmt::fmt)
# GCC 12 would copy small structs through the stack in a way that stalls on each URL.
target_compile_options(bloomfront_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
