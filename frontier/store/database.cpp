#include "frontier/store/database.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/file_system.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <map>
#include <system_error>

namespace bloomfront {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;
// Damage in a larger store is found when the block is read.
constexpr std::uint64_t kVerifiedBytes = 256 * kMiB;
constexpr int kSmallFilesToMerge = 8;

// The log and the journal have ascending keys. Kept apart from the rest, their files move down the
// levels without being rewritten.
enum Family : std::size_t { kStateFamily, kLogFamily, kJournalFamily };

Family family_of(std::string_view key) {
  const auto table = static_cast<Table>(key.front());
  if (table == Table::kLog) return kLogFamily;
  return table == Table::kJournal ? kJournalFamily : kStateFamily;
}

// RocksDB's own log would take 2 ms of each start, and errors reach us as statuses anyway.
class Silence : public rocksdb::Logger {
 public:
  Silence() : Logger(rocksdb::InfoLogLevel::NUM_INFO_LOG_LEVELS) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// RocksDB would write its options to a file, sync it and parse it again, three times for a new
// store. Nothing reads that file, and by default a failure to write it is ignored.
class WithoutOptionsFiles : public rocksdb::FileSystemWrapper {
 public:
  WithoutOptionsFiles() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}
  [[nodiscard]] const char* Name() const override { return "WithoutOptionsFiles"; }
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* context) override {
    return std::filesystem::path(path).filename().string().starts_with("OPTIONS-")
               ? rocksdb::IOStatus::NotSupported()
               : target()->NewWritableFile(path, options, file, context);
  }
};

// After a failed write the frontier stops, so nothing may be retried behind its back.
class NoRecovery : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* recover) override {
    *recover = false;
  }
};

rocksdb::DBOptions database_options(bool create) {
  static rocksdb::Env* const env =
      rocksdb::NewCompositeEnv(std::make_shared<WithoutOptionsFiles>()).release();
  rocksdb::DBOptions options;
  options.env = env;
  options.fail_if_options_file_error = false;
  options.create_if_missing = options.create_missing_column_families = create;
  options.info_log = std::make_shared<Silence>();
  options.allow_fallocate = false;
  options.db_host_id.clear();
  options.allow_concurrent_memtable_write = false;
  options.max_open_files = 256;
  options.max_file_opening_threads = 1;
  options.max_total_wal_size = 96 * kMiB;
  options.max_manifest_file_size = 8 * kMiB;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.skip_stats_update_on_db_open = true;
  options.listeners.push_back(std::make_shared<NoRecovery>());
  options.max_bgerror_resume_count = 0;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> family_options() {
  rocksdb::BlockBasedTableOptions table;
  table.checksum = rocksdb::kXXH3;
  table.block_cache = rocksdb::NewLRUCache(8 * kMiB, 0);

  rocksdb::ColumnFamilyOptions ascending;
  ascending.write_buffer_size = 2 * kMiB;
  // These fill only while a flush waits for the disk, which would otherwise stall the crawl.
  ascending.max_write_buffer_number = 12;
  ascending.compression = rocksdb::kNoCompression;
  table.block_size = 64 << 10;
  ascending.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));

  rocksdb::ColumnFamilyOptions state;
  state.write_buffer_size = 4 * kMiB;
  state.max_write_buffer_number = 3;
  // Spares most reads of a queue's block a search of each memtable.
  state.memtable_whole_key_filtering = true;
  state.memtable_prefix_bloom_size_ratio = 0.02;
  // Compressing each level again would be a third of a compaction's work.
  state.compression = rocksdb::kNoCompression;
  state.bottommost_compression = rocksdb::kLZ4Compression;
  // Small memtables save memory, so many wait together for each rewrite of the next level.
  state.level0_file_num_compaction_trigger = 16;
  state.level0_slowdown_writes_trigger = 48;
  state.level0_stop_writes_trigger = 64;
  state.level_compaction_dynamic_level_bytes = true;
  state.target_file_size_base = 32 * kMiB;
  // Indexes and filters are split into blocks that share the cache, so memory stays bounded.
  table.block_size = 4 << 10;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  state.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return {{rocksdb::kDefaultColumnFamilyName, state}, {"log", ascending}, {"journal", ascending}};
}

}  // namespace

struct Database::Impl {
  const Directory& directory;
  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  rocksdb::WriteBatch batch;
  std::uint64_t state_bytes = 0;  // Put since opening.
  std::uint64_t state_buffer = 4 * kMiB;

  explicit Impl(const Directory& owner) : directory(owner) {}
  ~Impl() {
    for (auto* family : families) db->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }

  void check(const rocksdb::Status& status) const {
    if (status.ok()) return;
    const std::string text = status.ToString();
    // RocksDB keeps the errors of quotas and size limits only as text.
    for (const int code : {ENOSPC, EDQUOT, EFBIG}) {
      if (text.find(std::generic_category().message(code)) == std::string::npos) continue;
      throw std::system_error(code, std::generic_category(),
                              "cannot write to " + directory.path().string());
    }
    if (status.IsCorruption() || status.IsInvalidArgument() || status.IsPathNotFound()) {
      directory.refuse_as_damaged(text);
    }
    throw std::runtime_error(text);
  }

  // Each opening leaves a small file, and files of ascending keys are never merged by themselves.
  void merge_newest_small_files(Family family) const {
    rocksdb::ColumnFamilyMetaData stored;
    db->GetColumnFamilyMetaData(families[family], &stored);
    std::map<std::string, std::uint64_t, std::greater<>> sizes;
    for (const auto& level : stored.levels) {
      for (const auto& file : level.files) sizes[file.smallestkey] = file.size;
    }
    const auto large = std::find_if(sizes.begin(), sizes.end(),
                                    [](const auto& file) { return file.second >= kMiB; });
    if (std::distance(sizes.begin(), large) < kSmallFilesToMerge) return;
    const rocksdb::Slice from = std::prev(large)->first;
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
    check(db->CompactRange(options, families[family], &from, nullptr));
  }

  // A small crawl stays small in memory; a large one compacts less with larger buffers.
  void grow_state_buffer() {
    if (state_buffer >= 8 * kMiB || state_bytes < 32 * state_buffer) return;
    state_buffer *= 2;
    check(db->SetOptions({{"write_buffer_size", std::to_string(state_buffer)}}));
  }
};

Database::Database(const Directory& directory, bool read_only)
    : impl_(std::make_unique<Impl>(directory)) {
  const std::filesystem::path path = directory.path() / "state";
  const rocksdb::DBOptions options = database_options(directory.synced().batch == 0);
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  rocksdb::DB* db = nullptr;
  if (read_only) {
    impl_->check(
        rocksdb::DB::OpenForReadOnly(options, path, family_options(), &impl_->families, &db));
  } else {
    // It may hold a seed's credentials.
    if (std::filesystem::create_directory(path)) {
      std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    }
    impl_->check(rocksdb::DB::Open(options, path, family_options(), &impl_->families, &db));
  }
  impl_->db.reset(db);
  if (read_only) return;
  for (const Family family : {kLogFamily, kJournalFamily}) impl_->merge_newest_small_files(family);
}

Database::~Database() = default;

bool Database::get(std::string_view key, std::string& value) const {
  const rocksdb::Status status = impl_->db->Get({}, impl_->families[family_of(key)], key, &value);
  if (status.IsNotFound()) return false;
  impl_->check(status);
  return true;
}

void Database::get_many(std::span<const Key> keys, const Storage::Found& found) const {
  if (keys.empty()) return;
  std::vector<rocksdb::Slice> slices;
  slices.reserve(keys.size());
  for (const std::string_view key : keys) slices.emplace_back(key);
  std::vector<rocksdb::PinnableSlice> values(keys.size());
  std::vector<rocksdb::Status> statuses(keys.size());
  impl_->db->MultiGet({}, impl_->families[family_of(keys.front())], keys.size(), slices.data(),
                      values.data(), statuses.data());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (statuses[i].IsNotFound()) continue;
    impl_->check(statuses[i]);
    found(i, values[i].ToStringView());
  }
}

void Database::scan(std::string_view from, std::string_view to, const Storage::Visit& visit,
                    bool include_previous) const {
  const rocksdb::Slice end(to);
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &end;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> at(
      impl_->db->NewIterator(options, impl_->families[family_of(from)]));
  include_previous ? at->SeekForPrev(from) : at->Seek(from);
  while (at->Valid() && visit(at->key().ToStringView(), at->value().ToStringView())) at->Next();
  impl_->check(at->status());
}

void Database::put(std::string_view key, std::string_view value) {
  const Family family = family_of(key);
  if (family == kStateFamily) impl_->state_bytes += value.size();
  impl_->check(impl_->batch.Put(impl_->families[family], key, value));
}

void Database::erase(std::string_view key) {
  impl_->check(impl_->batch.Delete(impl_->families[family_of(key)], key));
}

bool Database::changed() const { return impl_->batch.Count() > 0; }

void Database::commit() {
  impl_->check(impl_->db->Write({}, &impl_->batch));
  if (impl_->batch.GetDataSize() > 8 * kMiB) impl_->batch = rocksdb::WriteBatch();
  impl_->batch.Clear();
  impl_->grow_state_buffer();
}

void Database::sync() { impl_->check(impl_->db->SyncWAL()); }

void Database::drop_log_before(std::uint64_t batch) {
  const Key key(Table::kLog, {batch});
  const rocksdb::Slice end{std::string_view(key)};
  impl_->check(rocksdb::DeleteFilesInRange(impl_->db.get(), impl_->families[kLogFamily], nullptr,
                                           &end, false));
}

void Database::verify() const {
  std::uint64_t bytes = 0;
  impl_->db->GetAggregatedIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  if (bytes <= kVerifiedBytes) impl_->check(impl_->db->VerifyChecksum());
}

}  // namespace bloomfront
