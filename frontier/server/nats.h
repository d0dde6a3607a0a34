#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace bloomfront {

// The part of libnats that shards use. It is a module, loaded only for a cluster, because it brings
// OpenSSL's 3 ms of start-up. Calls from several threads may overlap. A failure that may pass is a
// std::runtime_error, and one that the settings cause is a std::invalid_argument.
class Nats {
 public:
  // Returns the answer, if the sender asked for one. Called on a thread of libnats.
  using Handler = std::function<std::optional<std::string>(std::string_view bytes)>;
  using Connect = Nats*(const Settings::Cluster& settings);

  // Returns once no handler runs any more.
  virtual ~Nats() = default;

  // libnats gives a connection up for good when the server refuses it twice. This throws then.
  virtual void require_open() = 0;

  // Creates what is missing of a work-queue stream for "<prefix>.*" and of a key-value bucket.
  virtual void create_stores(const std::string& name, const std::string& prefix) = 0;
  // Returns once JetStream has stored it.
  virtual void enqueue(const std::string& subject, std::string_view bytes) = 0;
  // Waits for one stored message, and acknowledges it when `take` returns true. One thread only.
  virtual void dequeue(const std::string& consumer, const std::string& subject,
                       const std::function<bool(std::string_view)>& take) = 0;

  // Stores `value` unless the key has one. Returns what it has then.
  virtual std::string claim(const std::string& key, const std::string& value) = 0;
  virtual void put(const std::string& key, std::string_view value) = 0;
  virtual std::optional<std::string> get(const std::string& key) = 0;

  // These are not stored, and may be lost.
  virtual void publish(const std::string& subject, std::string_view bytes) = 0;
  virtual std::optional<std::string> request(const std::string& subject, std::string_view bytes,
                                             std::chrono::milliseconds timeout) = 0;
  virtual void subscribe(const std::string& subject, Handler handler) = 0;
};

}  // namespace bloomfront
