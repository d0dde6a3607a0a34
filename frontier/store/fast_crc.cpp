// Debian builds RocksDB without the processor's CRC32C instruction, so checksums of its write-ahead
// log would take a twentieth of a busy frontier's time. The linker sends its calls here instead.
#include <isa-l/crc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// rocksdb::crc32c::Extend
extern "C" std::uint32_t __wrap__ZN7rocksdb6crc32c6ExtendEjPKcm(std::uint32_t crc, const char* data,
                                                                std::size_t size) {
  auto* at = reinterpret_cast<unsigned char*>(const_cast<char*>(data));
  for (crc = ~crc; size > 0;) {
    const std::size_t piece = std::min<std::size_t>(size, 1 << 30);
    crc = crc32_iscsi(at, static_cast<int>(piece), crc);
    at += piece;
    size -= piece;
  }
  return ~crc;
}
