#include "frontier/protocol/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <zmq.h>

#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "filter/bloom/fingerprint.h"
#include "frontier/protocol/descriptor.h"

// A key file is one line of four words: its kind, the format version, the key and a checksum.
namespace bloomfront {
namespace {

constexpr const char* kSecretKind = "bloomfront-secret-key";
constexpr const char* kPublicKind = "bloomfront-public-key";
constexpr const char* kKeyFormat = "1";
constexpr std::size_t kKeyCharacters = 40;
using KeyText = std::array<char, kKeyCharacters + 1>;

std::string key_checksum(std::string_view key) {
  return fmt::format("{:08x}", static_cast<std::uint32_t>(fingerprint_of(key, 0).low));
}

void write_key_file(const std::string& file, const char* kind, const std::string& key,
                    mode_t mode) {
  const std::string line = fmt::format("{} {} {} {}\n", kind, kKeyFormat, key, key_checksum(key));
  const Descriptor fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!fd || ::write(fd.get(), line.data(), line.size()) != std::ssize(line) ||
      ::fsync(fd.get()) != 0) {
    const std::string cause = std::strerror(errno);
    if (fd) ::unlink(file.c_str());
    throw std::runtime_error(fmt::format("cannot write {}: {}", file, cause));
  }
}

std::string read_key_file(const std::filesystem::path& file, std::string_view kind) {
  const auto refusal = [&file](std::string_view cause) {
    return std::invalid_argument(fmt::format("{}: {}", file.string(), cause));
  };
  std::array<char, 1024> buffer{};
  const Descriptor fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = fd ? ::read(fd.get(), buffer.data(), buffer.size()) : -1;
  if (size < 0) {
    throw refusal(
        fmt::format("{}; `bloomfront keygen NAME` makes a pair of keys", std::strerror(errno)));
  }
  const absl::string_view text =
      absl::StripPrefix({buffer.data(), static_cast<std::size_t>(size)}, "\xEF\xBB\xBF");
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  if (words.empty() || (words[0] != kSecretKind && words[0] != kPublicKind)) {
    throw refusal("this is no key file; `bloomfront keygen NAME` makes a pair of keys");
  }
  if (words[0] != kind) {
    throw refusal(kind == kSecretKind ? "this is a public key; give the .key file here"
                                      : "this is a secret key; give the .pub file here");
  }
  if (words.size() > 1 && words[1] != kKeyFormat) {
    throw refusal("this key file has an unknown format; use the bloomfront that wrote it");
  }
  if (words.size() != 4 || words[2].size() != kKeyCharacters ||
      words[3] != key_checksum(words[2])) {
    throw refusal("this key file is damaged; copy it again");
  }
  return words[2];
}

}  // namespace

KeyPair generate_keys() {
  KeyText public_key{};
  KeyText secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) {
    throw std::runtime_error("cannot make keys: this libzmq was built without CURVE");
  }
  return {public_key.data(), secret_key.data()};
}

void write_keys(const std::filesystem::path& name, const KeyPair& keys) {
  const std::string secret_file = name.string() + ".key";
  const std::string public_file = name.string() + ".pub";
  for (const std::string& file : {secret_file, public_file}) {
    if (std::filesystem::exists(file)) {
      throw std::invalid_argument(file + " exists already; remove it or choose another name");
    }
  }
  write_key_file(secret_file, kSecretKind, keys.secret_key, 0600);
  write_key_file(public_file, kPublicKind, keys.public_key, 0644);
}

KeyPair read_secret_key(const std::filesystem::path& file) {
  std::string secret_key = read_key_file(file, kSecretKind);
  KeyText public_key{};
  if (zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) {
    throw std::invalid_argument(file.string() + ": this is no CURVE key; make a new pair");
  }
  return {public_key.data(), std::move(secret_key)};
}

std::string read_public_key(const std::filesystem::path& file) {
  return read_key_file(file, kPublicKind);
}

std::optional<ClientKeys> read_client_keys(const std::string& key_file,
                                           const std::string& server_key_file) {
  if (key_file.empty() && server_key_file.empty()) return std::nullopt;
  if (key_file.empty() || server_key_file.empty()) {
    throw std::invalid_argument(
        "give both --key, with this client's .key file, and --server-key, with the frontier's "
        ".pub file");
  }
  return ClientKeys{read_secret_key(key_file), read_public_key(server_key_file)};
}

}  // namespace bloomfront
