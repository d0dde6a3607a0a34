#include "filter/bloom/static_filters.h"

#include "filter/bloom/checked_file.h"

namespace bloomfront {
namespace {

constexpr FileFormat kXorFormat{"BFXORFL\n", 1, "XOR filter"};
constexpr FileFormat kBloomierFormat{"BFVALUE\n", 1, "Bloomier filter"};

void save_table(const FuseTable& table, const std::filesystem::path& path,
                const FileFormat& format) {
  CheckedWriter file(path, format);
  table.write(file);
  file.publish();
}

FuseTable load_table(const std::filesystem::path& path, const FileFormat& format) {
  CheckedReader file(path, format);
  FuseTable table(file);
  file.verify();
  return table;
}

}  // namespace

void XorFilter::save(const std::filesystem::path& path) const {
  save_table(table_, path, kXorFormat);
}

XorFilter XorFilter::load(const std::filesystem::path& path) {
  return XorFilter(load_table(path, kXorFormat));
}

void BloomierFilter::save(const std::filesystem::path& path) const {
  save_table(table_, path, kBloomierFormat);
}

BloomierFilter BloomierFilter::load(const std::filesystem::path& path) {
  return BloomierFilter(load_table(path, kBloomierFormat));
}

}  // namespace bloomfront
