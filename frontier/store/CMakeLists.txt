find_package(fmt REQUIRED)

# Loading the shared RocksDB would add 4 ms to every command.
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)
foreach(name snappy lz4 bz2 z zstd)
  find_library(ROCKSDB_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND codecs ${ROCKSDB_${name}})
endforeach()

bloomfront_library(store PUBLIC bloomfront_core PRIVATE ${ROCKSDB_ARCHIVE} ${codecs} fmt::fmt)
