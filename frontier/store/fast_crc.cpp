#include "frontier/store/fast_crc.h"

#include <isa-l/crc.h>

#include <algorithm>

namespace bloomfront {

std::uint32_t rocksdb_crc32c(std::uint32_t crc, const char* data, std::size_t size) {
  auto* at = reinterpret_cast<unsigned char*>(const_cast<char*>(data));
  for (crc = ~crc; size > 0;) {
    const std::size_t piece = std::min<std::size_t>(size, 1 << 30);
    crc = crc32_iscsi(at, static_cast<int>(piece), crc);
    at += piece;
    size -= piece;
  }
  return ~crc;
}

}  // namespace bloomfront
