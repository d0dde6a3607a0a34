#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomfront {

// Debian builds RocksDB without the processor's CRC32C instruction, so checksums of its write-ahead
// log would take a twentieth of a busy frontier's time. The linker sends its calls of
// rocksdb::crc32c::Extend here instead.
std::uint32_t rocksdb_crc32c(std::uint32_t crc, const char* data,
                             std::size_t size) __asm__("__wrap__ZN7rocksdb6crc32c6ExtendEjPKcm");

}  // namespace bloomfront
