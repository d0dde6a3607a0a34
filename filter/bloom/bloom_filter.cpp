#include "filter/bloom/bloom_filter.h"

#include <bit>

#include "filter/bloom/checked_file.h"
#include "filter/bloom/detail/hash_inline.h"
#include "filter/bloom/detail/probes.h"

namespace bloomfront {
namespace {

constexpr FileFormat kBloomFormat{"BFBLOOM\n", 1, "Bloom filter"};

struct BloomHeader {
  std::uint64_t bits;
  std::uint32_t hashes;
  std::uint32_t classic;
  std::uint64_t salt;
  std::uint64_t keys;
};

}  // namespace

BloomFilter::BloomFilter(const BloomShape& shape, std::uint64_t salt, Pages::Use use)
    : shape_(bloom_shape(shape.bits, shape.hashes, shape.layout)),
      salt_(salt),
      pages_(shape_.bytes(), use) {}

template <typename Work>
auto BloomFilter::with_probe(const Work& work) const {
  auto* words = pages_.data<std::uint64_t>();
  if (shape_.layout == Layout::kBlocked) {
    return detail::with_blocked_probe<1>(shape_, words, salt_, work);
  }
  return detail::dispatch(
      [&](auto) { return work(detail::ClassicProbe(words, shape_.bits, shape_.hashes, salt_)); });
}

std::size_t BloomFilter::insert(std::span<const Fingerprint> keys, std::span<std::uint8_t> fresh) {
  const std::size_t count =
      with_probe([&](const auto& probe) { return detail::insert_each(probe, keys, fresh.data()); });
  keys_ += count;
  return count;
}

std::size_t BloomFilter::insert(std::span<const std::string_view> texts, std::uint64_t seed,
                                std::span<std::uint8_t> fresh) {
  const auto key_at = [=](std::size_t i) { return detail::hash_inline(texts[i], seed); };
  const std::size_t count = with_probe([&](const auto& probe) {
    return detail::insert_each(probe, texts.size(), key_at, fresh.data());
  });
  keys_ += count;
  return count;
}

void BloomFilter::add(std::span<const Fingerprint> keys) {
  with_probe([&](const auto& probe) { detail::add_each(probe, keys); });
  keys_ += keys.size();
}

void BloomFilter::may_contain(std::span<const Fingerprint> keys,
                              std::span<std::uint8_t> found) const {
  with_probe([&](const auto& probe) { detail::find_screened(probe, keys, found.data()); });
}

FilterStats BloomFilter::stats() const {
  const std::span words(pages_.data<const std::uint64_t>(), shape_.bits.count / 64);
  const std::uint64_t set_bits = detail::dispatch([words](auto) {
    std::uint64_t count = 0;
    for (const std::uint64_t word : words) count += std::popcount(word);
    return count;
  });
  return {.bits = shape_.bits,
          .hashes = shape_.hashes,
          .keys = keys_,
          .set_cells = set_bits,
          .error_rate = shape_.error_rate(static_cast<double>(keys_))};
}

void BloomFilter::save(const std::filesystem::path& path) const {
  CheckedWriter file(path, kBloomFormat);
  file.put(BloomHeader{shape_.bits.count, shape_.hashes, shape_.layout == Layout::kClassic, salt_,
                       keys_});
  file.write(bytes().data(), bytes().size());
  file.publish();
}

BloomFilter BloomFilter::load(const std::filesystem::path& path) {
  CheckedReader file(path, kBloomFormat);
  const auto header = file.get<BloomHeader>();
  const BloomShape shape{header.classic != 0 ? Layout::kClassic : Layout::kBlocked,
                         Bits{header.bits}, header.hashes};
  if (shape.bytes().count != file.remaining()) file.refuse("it is not as long as it says");
  try {
    BloomFilter filter(shape, header.salt);
    const std::span<std::byte> bytes = filter.restore(header.keys);
    file.read(bytes.data(), bytes.size());
    file.verify();
    return filter;
  } catch (const std::invalid_argument& error) {
    file.refuse(error.what());
  }
}

}  // namespace bloomfront
