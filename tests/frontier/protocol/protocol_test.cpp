#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <poll.h>

#include <atomic>
#include <thread>
#include <zmq.hpp>

#include "frontier/protocol/connection.h"
#include "frontier/protocol/listener.h"
#include "tests/support/files.h"

namespace bloomfront {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using testing::TempDir;
using ::testing::ThrowsMessage;

// Answers every request that parses with an empty Status, until it goes out of scope.
class Answering {
 public:
  explicit Answering(Listener& listener)
      : thread_([this, &listener](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            listener.wait(10ms);
            while (const auto message = listener.receive()) answer(listener, *message);
          }
        }) {}
  std::atomic<int> received = 0;

 private:
  void answer(Listener& listener, const Listener::Message& message) {
    ++received;
    wire::Request request;
    if (!request.ParseFromString(std::string(message.bytes))) return;
    wire::Reply reply;
    reply.set_id(request.id());
    reply.mutable_status();
    listener.send(message.peer, reply.SerializeAsString());
  }
  std::jthread thread_;
};

LinkState outcome_of_call(const Endpoint& endpoint, std::optional<ClientKeys> keys = {}) {
  try {
    EXPECT_TRUE(Connection(endpoint, std::move(keys)).call({}, 20s).has_status());
    return LinkState::kUp;
  } catch (const NoAnswer& error) {
    EXPECT_THAT(error.what(), HasSubstr(endpoint.text()));
    return error.state;
  }
}

TEST(Endpoint, ReadsEachSpelling) {
  EXPECT_EQ(parse_endpoint(" TCP://Host.Example:7000/ ").text(), "tcp://host.example:7000");
  EXPECT_EQ(parse_endpoint("[::1]:7000").text(), "tcp://[::1]:7000");
  EXPECT_EQ(parse_endpoint("ipc:///a/b.sock").path, "/a/b.sock");
  for (const char* bad : {"", "7000", ":7000", "host", "host:70000", "host:x", "::1:7000", "[::1]",
                          "http://host:80", "ipc://", "a;b:1"}) {
    EXPECT_THROW((void)parse_endpoint(bad), std::invalid_argument) << bad;
  }
}

TEST(Endpoint, KnowsLoopback) {
  for (const char* text : {"localhost:1", "127.9.0.1:1", "[::1]:1", "ipc://x"}) {
    EXPECT_TRUE(parse_endpoint(text).is_loopback()) << text;
  }
  for (const char* text : {"*:1", "0.0.0.0:1", "[::]:1", "10.0.0.1:1", "127.0.0.1.example:1"}) {
    EXPECT_FALSE(parse_endpoint(text).is_loopback()) << text;
  }
}

TEST(Keys, RoundTripAndNameEachMistake) {
  const TempDir dir;
  const KeyPair keys = generate_keys();
  write_keys(dir / "a", keys);
  EXPECT_EQ(std::filesystem::status(dir / "a.key").permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(read_secret_key(dir / "a.key").public_key, keys.public_key);
  EXPECT_THROW(write_keys(dir / "a", generate_keys()), std::invalid_argument);

  std::string line = testing::read_file(dir / "a.pub");
  testing::write_file(dir / "pasted.pub", "\xEF\xBB\xBF\r\n " + line + "\r\n");
  EXPECT_EQ(read_public_key(dir / "pasted.pub"), keys.public_key);
  line[30] ^= 1;
  testing::write_file(dir / "bad.pub", line);
  const auto refused = [](const char* why) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(why));
  };
  EXPECT_THAT([&] { (void)read_public_key(dir / "bad.pub"); }, refused("damaged"));
  EXPECT_THAT([&] { (void)read_public_key(dir / "a.key"); }, refused("give the .pub"));
  EXPECT_THAT([&] { (void)read_secret_key(dir / "a.pub"); }, refused("give the .key"));
  EXPECT_THAT([&] { (void)read_secret_key(dir / "none"); }, refused("No such file"));
  EXPECT_THAT([&] { (void)read_client_keys(dir / "a.key", ""); }, refused("--server-key"));
}

TEST(Listener, ServesAPrivateSocketUnderAPathOfAnyLength) {
  const TempDir dir;
  const auto deep = dir / std::string(200, 'd');
  const Endpoint endpoint = directory_endpoint(deep);
  EXPECT_EQ(outcome_of_call(endpoint), LinkState::kNothingListening);
  std::filesystem::create_directory(deep);
  EXPECT_EQ(outcome_of_call(endpoint), LinkState::kNothingListening);
  {
    Listener listener;
    listener.bind(endpoint);
    EXPECT_EQ(std::filesystem::status(endpoint.path).permissions(), std::filesystem::perms{0600});
    EXPECT_THAT([&] { Listener().bind(endpoint); },
                ThrowsMessage<std::runtime_error>(HasSubstr("already in use")));
    const Answering answering(listener);
    EXPECT_EQ(outcome_of_call(endpoint), LinkState::kUp);
  }
  EXPECT_FALSE(std::filesystem::exists(endpoint.path));
}

TEST(Listener, RefusesABusyPortAndAnOpenOneWithoutKeys) {
  Listener listener;
  const Endpoint endpoint = listener.bind(parse_endpoint("localhost:0"));
  EXPECT_THAT([&] { Listener().bind(endpoint); },
              ThrowsMessage<std::runtime_error>(HasSubstr("already in use")));
  EXPECT_THAT([&] { listener.bind(parse_endpoint("*:0")); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("bloomfront keygen")));
}

TEST(Listener, AdmitsOnlyAllowedKeysAndEachClientLearnsWhy) {
  const TempDir dir;
  const KeyPair server = generate_keys();
  const KeyPair client = generate_keys();
  const KeyPair stranger = generate_keys();
  Listener listener;
  const Endpoint keyed =
      listener.bind(parse_endpoint("127.0.0.1:0"), ServerKeys{server, {client.public_key}});
  const Endpoint local = listener.bind(directory_endpoint(dir.path()));
  const Endpoint open = listener.bind(parse_endpoint("127.0.0.1:0"));
  {
    const Answering answering(listener);
    EXPECT_EQ(outcome_of_call(keyed, {{stranger, server.public_key}}), LinkState::kKeyRefused);
    EXPECT_EQ(outcome_of_call(keyed, {{client, stranger.public_key}}), LinkState::kHandshakeCut);
    // The frontier may hang up before its greeting says which mechanism it wants.
    EXPECT_THAT(outcome_of_call(keyed),
                ::testing::AnyOf(LinkState::kKeysNeeded, LinkState::kHandshakeCut));
    EXPECT_TRUE(is_refusal(outcome_of_call(open, {{client, server.public_key}})));
    EXPECT_EQ(answering.received, 0);
    EXPECT_EQ(outcome_of_call(keyed, {{client, server.public_key}}), LinkState::kUp);
    EXPECT_EQ(outcome_of_call(local), LinkState::kUp);
    EXPECT_EQ(outcome_of_call(open), LinkState::kUp);
  }
  EXPECT_THAT(listener.take_refusals(), ::testing::Contains("127.0.0.1"));
}

TEST(Listener, BadMessagesCostOnlyThemselves) {
  Listener listener;
  const Endpoint endpoint = listener.bind(parse_endpoint("127.0.0.1:0"));
  const Answering answering(listener);
  zmq::context_t context;
  zmq::socket_t raw(context, zmq::socket_type::dealer);
  raw.set(zmq::sockopt::linger, 0);
  raw.set(zmq::sockopt::rcvtimeo, 20'000);
  raw.connect(endpoint.text());
  raw.send(zmq::str_buffer("two"), zmq::send_flags::sndmore);
  raw.send(zmq::str_buffer("frames"));
  raw.send(zmq::str_buffer("\xff\xff\xff"));
  raw.send(zmq::str_buffer(""));
  zmq::message_t reply;
  ASSERT_TRUE(raw.recv(reply));
  EXPECT_EQ(answering.received, 2);

  raw.send(zmq::message_t(std::string(kMaxMessageBytes + 1, 'x')), zmq::send_flags::none);
  EXPECT_EQ(outcome_of_call(endpoint), LinkState::kUp);
  EXPECT_EQ(answering.received, 3);
}

TEST(Listener, TakesNoMessageFromAnHttpRequest) {
  Listener listener;
  const Endpoint endpoint = listener.bind(parse_endpoint("127.0.0.1:0"));
  const Answering answering(listener);
  // As ZMTP 1.0, "P" is the length of a first frame of 80 bytes; a message follows it.
  std::string post = "POST / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  post.resize(81, ' ');
  post += std::string("\x03\x00\x08\x01", 4);
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{AF_INET, htons(endpoint.port), {htonl(INADDR_LOOPBACK)}};
  ASSERT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  ASSERT_EQ(::write(socket.get(), post.data(), post.size()), std::ssize(post));
  pollfd hang_up{socket.get(), POLLRDHUP, 0};
  EXPECT_EQ(::poll(&hang_up, 1, 20'000), 1);
  EXPECT_EQ(answering.received, 0);
}

TEST(Listener, ReportsReadableDescriptorsAndVanishedPeers) {
  Listener listener;
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  EXPECT_EQ(listener.wait(0ms, std::array{reading.get()}), 0U);
  ASSERT_EQ(::write(writing.get(), "x", 1), 1);
  EXPECT_EQ(listener.wait(20s, std::array{reading.get()}), 1U);
  EXPECT_EQ(listener.send("nobody", {}), Listener::Sent::kPeerGone);
}

}  // namespace
}  // namespace bloomfront
