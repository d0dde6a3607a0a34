#include <nats/nats.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "frontier/server/cluster_settings.h"
#include "frontier/server/nats.h"

namespace bloomfront {
namespace {

constexpr std::int64_t kJetStreamWaitMs = 2000;
constexpr std::int64_t kDequeueWaitMs = 300;

template <auto destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* object) const {
    destroy(object);
  }
};
template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;
using OwnedMessage = Owned<natsMsg, natsMsg_Destroy>;
using OwnedSubscription = Owned<natsSubscription, natsSubscription_Destroy>;

std::string last_error(natsStatus status) {
  natsStatus last = NATS_OK;
  const std::string detail = nats_GetLastError(&last);
  // The detail starts with a place in libnats's source.
  const std::size_t text = detail.find("): ");
  return last == status && text != std::string::npos ? detail.substr(text + 3)
                                                     : natsStatus_GetText(status);
}

void check_nats(natsStatus status) {
  if (status == NATS_OK) return;
  const std::string text = last_error(status);
  if (status == NATS_CONNECTION_AUTH_FAILED || status == NATS_NOT_PERMITTED ||
      status == NATS_SSL_ERROR || status == NATS_SECURE_CONNECTION_WANTED ||
      status == NATS_SECURE_CONNECTION_REQUIRED || status == NATS_INVALID_ARG ||
      status == NATS_ADDRESS_MISSING) {
    throw std::invalid_argument("NATS: " + text +
                                "; check cluster.nats, cluster.credentials and cluster.ca-file");
  }
  throw std::runtime_error(status == NATS_NO_RESPONDERS
                               ? "JetStream does not answer; was nats-server started with -js?"
                               : text);
}

// Calls a libnats function whose first argument receives a new object.
template <typename Owner, typename Create, typename... Arguments>
Owner make(Create create, Arguments... arguments) {
  typename Owner::pointer object = nullptr;
  const natsStatus status = create(&object, arguments...);
  Owner owner(object);
  check_nats(status);
  return owner;
}

std::string_view bytes_of(const natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))};
}

int length_of(std::string_view bytes) { return static_cast<int>(bytes.size()); }

Owned<natsOptions, natsOptions_Destroy> connection_options(const Settings::Cluster& settings) {
  auto owner = make<Owned<natsOptions, natsOptions_Destroy>>(natsOptions_Create);
  natsOptions* const options = owner.get();
  const std::vector<std::string> urls = nats_urls(settings);
  std::vector<const char*> servers;
  servers.reserve(urls.size());
  for (const std::string& url : urls) servers.push_back(url.c_str());
  check_nats(natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())));
  check_nats(natsOptions_SetName(options, "bloomfront"));
  check_nats(natsOptions_SetMaxReconnect(options, -1));  // For ever.
  check_nats(natsOptions_SetReconnectWait(options, 250));
  check_nats(natsOptions_SetPingInterval(options, 5000));
  check_nats(natsOptions_SetWriteDeadline(options, 5000));
  check_nats(natsOptions_SetSendAsap(options, true));
  // The default prints to standard error. What is lost is sent again anyway.
  check_nats(natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));
  if (uses_tls(settings)) check_nats(natsOptions_SetSecure(options, true));
  if (!settings.ca_file.empty()) {
    check_nats(natsOptions_LoadCATrustedCertificates(options, settings.ca_file.c_str()));
  }
  if (!settings.cert_file.empty()) {
    const std::string& key = settings.key_file.empty() ? settings.cert_file : settings.key_file;
    check_nats(natsOptions_LoadCertificatesChain(options, settings.cert_file.c_str(), key.c_str()));
  }
  if (!settings.credentials.empty()) {
    check_nats(
        natsOptions_SetUserCredentialsFromFiles(options, settings.credentials.c_str(), nullptr));
  }
  return owner;
}

class LibNats final : public Nats {
 public:
  explicit LibNats(const Settings::Cluster& settings)
      : replicas_(static_cast<int>(settings.replicas)),
        connection_(make<decltype(connection_)>(natsConnection_Connect,
                                                connection_options(settings).get())) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = kJetStreamWaitMs;
    jetstream_ = make<decltype(jetstream_)>(natsConnection_JetStream, connection_.get(), &options);
  }

  ~LibNats() override {
    natsConnection_FlushTimeout(connection_.get(), 200);
    for (const Shared& listening : listenings_) {
      const std::lock_guard lock(listening->mutex);
      listening->handler = nullptr;
    }
    subscriptions_.clear();
  }

  void require_open() override {
    if (!natsConnection_IsClosed(connection_.get())) return;
    const char* cause = "";
    natsConnection_GetLastError(connection_.get(), &cause);
    throw std::invalid_argument(std::string("NATS has turned this shard away (") + cause +
                                "); check cluster.nats and cluster.credentials, then run the same "
                                "command to resume");
  }

  void create_stores(const std::string& name, const std::string& prefix) override {
    const std::string subject = prefix + ".*";
    const char* subjects = subject.c_str();
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = name.c_str();
    stream.Subjects = &subjects;
    stream.SubjectsLen = 1;
    stream.Retention = js_WorkQueuePolicy;
    stream.Discard = js_DiscardNew;  // A full stream must refuse, not forget.
    stream.Replicas = replicas_;
    jsErrCode code{};
    const natsStatus added = js_AddStream(nullptr, jetstream_.get(), &stream, nullptr, &code);
    if (code == JSStreamReplicasNotSupportedErr) {
      throw std::invalid_argument(
          "cluster.replicas is above 1, but this NATS server is in no cluster");
    }
    if (code != JSStreamNameExistErr) check_nats(added);

    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name.c_str();
    config.Replicas = replicas_;
    kvStore* bucket = nullptr;
    if (js_KeyValue(&bucket, jetstream_.get(), name.c_str()) != NATS_OK) {
      check_nats(js_CreateKeyValue(&bucket, jetstream_.get(), &config));
    }
    bucket_.reset(bucket);
    const std::lock_guard lock(stream_mutex_);
    stream_ = name;
  }

  void enqueue(const std::string& subject, std::string_view bytes) override {
    check_nats(js_Publish(nullptr, jetstream_.get(), subject.c_str(), bytes.data(),
                          length_of(bytes), nullptr, nullptr));
  }

  void dequeue(const std::string& consumer, const std::string& subject,
               const std::function<bool(std::string_view)>& take) override {
    // A consumer that the server has lost looks like an empty one, so it is renewed now and then.
    if (!pull_ || ++empty_waits_ > 30) bind_consumer(consumer, subject);
    natsMsgList list{};
    const natsStatus status =
        natsSubscription_Fetch(&list, pull_.get(), 1, kDequeueWaitMs, nullptr);
    const Owned<natsMsgList, natsMsgList_Destroy> owner(&list);
    if (status == NATS_TIMEOUT) return;
    if (status != NATS_OK) pull_.reset();
    check_nats(status);
    empty_waits_ = 0;
    for (int i = 0; i < list.Count; ++i) {
      if (take(bytes_of(list.Msgs[i]))) check_nats(natsMsg_Ack(list.Msgs[i], nullptr));
    }
  }

  std::string claim(const std::string& key, const std::string& value) override {
    const natsStatus status =
        kvStore_Create(nullptr, bucket_.get(), key.c_str(), value.data(), length_of(value));
    if (status == NATS_OK) return value;
    if (const std::optional<std::string> held = get(key)) return *held;
    throw std::runtime_error(natsStatus_GetText(status));
  }

  void put(const std::string& key, std::string_view value) override {
    check_nats(kvStore_Put(nullptr, bucket_.get(), key.c_str(), value.data(), length_of(value)));
  }

  std::optional<std::string> get(const std::string& key) override {
    kvEntry* entry = nullptr;
    const natsStatus status = kvStore_Get(&entry, bucket_.get(), key.c_str());
    const Owned<kvEntry, kvEntry_Destroy> owner(entry);
    if (status == NATS_NOT_FOUND) return std::nullopt;
    check_nats(status);
    return std::string(static_cast<const char*>(kvEntry_Value(entry)), kvEntry_ValueLen(entry));
  }

  void publish(const std::string& subject, std::string_view bytes) override {
    // While it reconnects libnats would hold it back, and deliver it stale.
    if (natsConnection_Status(connection_.get()) != NATS_CONN_STATUS_CONNECTED) {
      throw std::runtime_error("the connection is lost");
    }
    check_nats(
        natsConnection_Publish(connection_.get(), subject.c_str(), bytes.data(), length_of(bytes)));
  }

  std::optional<std::string> request(const std::string& subject, std::string_view bytes,
                                     std::chrono::milliseconds timeout) override {
    natsMsg* reply = nullptr;
    natsConnection_Request(&reply, connection_.get(), subject.c_str(), bytes.data(),
                           length_of(bytes), timeout.count());
    const OwnedMessage owner(reply);
    return reply != nullptr ? std::optional<std::string>(bytes_of(reply)) : std::nullopt;
  }

  void subscribe(const std::string& subject, Handler handler) override {
    const Shared& listening = listenings_.emplace_back(std::make_shared<Listening>());
    listening->handler = std::move(handler);
    auto subscription = make<OwnedSubscription>(natsConnection_Subscribe, connection_.get(),
                                                subject.c_str(), deliver, listening.get());
    // libnats may deliver once more after the subscription has ended, so it holds a share too.
    check_nats(natsSubscription_SetOnCompleteCB(
        subscription.get(), [](void* share) { delete static_cast<Shared*>(share); },
        new Shared(listening)));
    subscriptions_.push_back(std::move(subscription));
  }

 private:
  struct Listening {
    std::mutex mutex;
    Handler handler;
  };
  using Shared = std::shared_ptr<Listening>;

  static void deliver(natsConnection* connection, natsSubscription* /*subscription*/,
                      natsMsg* message, void* closure) {
    const OwnedMessage owner(message);
    Listening& listening = *static_cast<Listening*>(closure);
    const std::lock_guard lock(listening.mutex);
    const auto answer = listening.handler ? listening.handler(bytes_of(message)) : std::nullopt;
    if (answer && natsMsg_GetReply(message) != nullptr) {
      natsConnection_Publish(connection, natsMsg_GetReply(message), answer->data(),
                             length_of(*answer));
    }
  }

  // Made apart from the subscription, which would delete its own consumer when it ends.
  void bind_consumer(const std::string& consumer, const std::string& subject) {
    std::unique_lock lock(stream_mutex_);
    const std::string stream = stream_;
    lock.unlock();
    empty_waits_ = 0;
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    config.Durable = consumer.c_str();
    config.FilterSubject = subject.c_str();
    config.AckPolicy = js_AckExplicit;
    check_nats(
        js_AddConsumer(nullptr, jetstream_.get(), stream.c_str(), &config, nullptr, nullptr));
    if (pull_) return;
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream.c_str();
    options.Consumer = consumer.c_str();
    pull_ = make<OwnedSubscription>(js_PullSubscribe, jetstream_.get(), subject.c_str(),
                                    consumer.c_str(), nullptr, &options, nullptr);
  }

  int replicas_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
  Owned<kvStore, kvStore_Destroy> bucket_;
  std::mutex stream_mutex_;
  std::string stream_;
  OwnedSubscription pull_;
  int empty_waits_ = 0;
  std::vector<Shared> listenings_;
  std::vector<OwnedSubscription> subscriptions_;
};

}  // namespace

extern "C" Nats* bloomfront_connect_nats(const Settings::Cluster& settings) {
  return new LibNats(settings);
}

}  // namespace bloomfront
