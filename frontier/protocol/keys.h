#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace bloomfront {

// CURVE keys, each as 40 characters of Z85.
struct KeyPair {
  std::string public_key;
  std::string secret_key;
};

struct ClientKeys {
  KeyPair own;
  std::string server_key;  // The frontier's public key.
};

[[nodiscard]] KeyPair generate_keys();

// Writes NAME.key, which only its user can read, and NAME.pub. Overwrites neither.
void write_keys(const std::filesystem::path& name, const KeyPair& keys);

// These throw std::invalid_argument, naming the file, if it is missing, damaged or of the other
// kind.
[[nodiscard]] KeyPair read_secret_key(const std::filesystem::path& file);
[[nodiscard]] std::string read_public_key(const std::filesystem::path& file);

// From the values of --key and --server-key: both, or neither for no keys.
[[nodiscard]] std::optional<ClientKeys> read_client_keys(const std::string& key_file,
                                                         const std::string& server_key_file);

}  // namespace bloomfront
