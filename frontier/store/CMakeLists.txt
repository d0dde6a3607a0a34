find_package(fmt REQUIRED)

# Loading the shared RocksDB would add 4 ms to every command.
find_library(ROCKSDB_ARCHIVE librocksdb.a REQUIRED)
foreach(name snappy lz4 bz2 z zstd)
  find_library(ROCKSDB_${name} NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND codecs ${ROCKSDB_${name}})
endforeach()

pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)

bloomfront_library(store PUBLIC bloomfront_core
                   PRIVATE ${ROCKSDB_ARCHIVE} ${codecs} PkgConfig::ISAL fmt::fmt)
# See fast_crc.h.
set(crc32c _ZN7rocksdb6crc32c6ExtendEjPKcm)
target_link_options(bloomfront_store INTERFACE LINKER:--wrap=${crc32c},--undefined=__wrap_${crc32c})
