#include "filter/blocklist/blocklist.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tests/support/files.h"
#include "tests/support/keys.h"

namespace bloomfront::testing {
namespace {

class BlocklistTest : public ::testing::Test {
 protected:
  // Through a saved file, so that every test covers the format too.
  void build(std::string_view text) {
    write_file(directory_ / "list", text);
    warnings_.clear();
    const Blocklist compiled =
        Blocklist::open(directory_ / "list", [&](const auto& line) { warnings_ += line + '\n'; });
    summary_ = compiled.summary();
    compiled.save(directory_ / "compiled");
    list_ = Blocklist::open(directory_ / "compiled");
  }

  // "-" for a URL that is not listed.
  std::string label(std::string_view url) {
    std::string scratch;
    return std::string(list_->label_of(parse_url(url, scratch).value()).value_or("-"));
  }

  void expect_labels(const std::map<std::string, std::string>& expected) {
    for (const auto& entry : expected) EXPECT_EQ(label(entry.first), entry.second) << entry.first;
  }

  // "LINE=LABEL" for each of these lines that is listed.
  std::string check(std::string_view lines) {
    write_file(directory_ / "asked", lines);
    std::string listed;
    std::ignore = list_->check(directory_ / "asked", [&](auto line, auto found) {
      listed.append(line).append("=").append(found).append("\n");
    });
    return listed;
  }

  TempDir directory_;
  std::optional<Blocklist> list_;
  Blocklist::Summary summary_;
  std::string warnings_;
};

TEST_F(BlocklistTest, ReadsEverySpellingOfAHost) {
  for (const char* line :
       {"bad.example", "  BAD.Example.\r", "\uFEFFbad.example # why", "*.bad.example",
        ".bad.example", "0.0.0.0 bad.example", "127.0.0.1\tbad.example\t# why", "::1 bad.example",
        "192.0.2.1   localhost bad.example", "||bad.example^", "||bad.example^$important,all",
        "\"bad.example\"", "bad.example,,", "1,bad.example", "https://bad.example/", "bad.example/",
        "Domain\nbad.example"}) {
    build(std::string("# A list\n! of hosts\n[Adblock Plus 2.0]\n\n")
              .insert(0, line + std::string("\n")));
    SCOPED_TRACE(line);
    EXPECT_EQ(warnings_, "");
    EXPECT_EQ(summary_.entries, 1);
    expect_labels({{"http://bad.example/a", ""},
                   {"https://a.b.bad.example.:8443/", ""},
                   {"http://notbad.example/", "-"},
                   {"http://bad.example.org/", "-"},
                   {"http://example/", "-"}});
  }
}

TEST_F(BlocklistTest, ReadsInternationalNamesAddressesAndWholeDomains) {
  build(
      "bücher.example\n192.0.2.1\n2001:db8::1\n||zip^\n127.0.0.1 localhost\n0.0.0.0 0.0.0.0\n"
      "fe80::1%lo0 localhost\nff02::1 ip6-allnodes\n");
  EXPECT_EQ(warnings_, "");
  expect_labels({{"http://xn--bcher-kva.example/", ""},
                 {"http://3221225985/", ""},
                 {"http://[2001:db8:0::1]/", ""},
                 {"http://a.zip/", ""},
                 {"http://localhost/", "-"},
                 {"http://127.0.0.1/", "-"}});
}

TEST_F(BlocklistTest, AUrlCoversOnlyItself) {
  build("https://a.example/%7Eu/x?q=1,2#top\nb.example/a;b\nhttp://c.example:8080/\nd.example\n");
  expect_labels({{"http://user@a.example/~u/x?q=1,2", ""},
                 {"https://a.example/~u/x?q=1", "-"},
                 {"https://www.a.example/~u/x?q=1,2", "-"},
                 {"https://b.example/a;b", ""},
                 {"http://c.example:8080/", ""},
                 {"http://c.example/", "-"}});
  EXPECT_EQ(summary_.labels, 0);
  EXPECT_TRUE(list_->has_url_entries());
}

TEST_F(BlocklistTest, ReadsEveryShapeOfTable) {
  for (const char* table : {
           "a.example,spam\nhttp://b.example/x,malware\n",
           "host,label\r\na.example,spam\r\n,\r\nhttp://b.example/x,malware\r\n",
           "Category;URL\nspam;a.example\nmalware;http://b.example/x\n",
           "a.example\tspam\nhttp://b.example/x\tmalware\n",
           "Domain Name,Seen,Threat Type\na.example,2024,spam\nhttp://b.example/x,2024,malware\n",
           ("# \"id\", \"ioc_value\", \"ioc_type\", \"threat_type\"\n"
            "\"1\", \"a.example\", \"domain\", \"spam\"\n2,http://b.example/x,url,malware\n"),
           "spam,a.example\nmalware,http://b.example/x\n",
           "\"a.example\", \"spam\"\n\"http://b.example/x\", \"malware\"\n",
           "7,a.example,spam,0.5\n8,http://b.example/x,malware,0.9\n",
           ("# id,source,url,note,threat\n1,c.example,a.example,\"two\nlines\",spam\n"
            "2,c.example,http://b.example/x,\"a, b\",malware\n"),
       }) {
    build(table);
    SCOPED_TRACE(table);
    EXPECT_EQ(warnings_, "");
    EXPECT_EQ(summary_.entries, 2);
    expect_labels({{"http://www.a.example/", "spam"}, {"http://b.example/x", "malware"}});
  }
}

TEST_F(BlocklistTest, MissesNothingInAMixedList) {
  build(
      "a.example,spam\n0.0.0.0 b.example\n||c.example^\nhttp://d.example/x,malware\n"
      "http://e.example/1,2\nf.example\nx.a.example ads\n");
  expect_labels({{"http://a.example/", "spam"},
                 {"http://b.example/", ""},
                 {"http://d.example/x", "malware"},
                 {"http://e.example/1,2", ""},
                 {"http://y.x.a.example/", "ads"}});
}

TEST_F(BlocklistTest, OddLabelsHideNoEntry) {
  build(
      "a.example,\"x\ty\"\nb.example,\"open\nc.example,d.example\nhttp://e.example/a b\n"
      "f.example,x\ty\n");
  expect_labels({{"http://a.example/", "x y"},
                 {"http://b.example/", "open"},
                 {"http://f.example/", "x y"},
                 {"http://c.example/", "d.example"},
                 {"http://e.example/a", "b"},
                 {"http://e.example/a%20b", ""}});
  EXPECT_NE(warnings_.find("list:3: d.example is taken as a label"), std::string::npos);
  EXPECT_THROW(build("host,label\na.example,\"open\nb.example,x\nc.example,\"y\"\n"),
               std::runtime_error);
}

// With 8 bits, one list in 256 would otherwise block all of a top-level domain.
TEST_F(BlocklistTest, AKindOfEntryThatAListLacksNeverMatchesByChance) {
  write_file(directory_ / "list", "a.example\n");
  list_ = Blocklist::compile(directory_ / "list", 8);
  int domains = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string name = "n" + std::to_string(i);
    ASSERT_EQ(label("http://" + name + "/"), "-");
    ASSERT_EQ(label("http://" + std::to_string(i) + "/"), "-");
    domains += label("http://a.b.c." + name + ".test/") != "-";
  }
  EXPECT_NEAR(domains, 5000 / 256.0, sampling_error(5000 / 256.0));
}

TEST_F(BlocklistTest, EveryEntryOfALongListKeepsItsLabel) {
  std::mt19937 random(5);
  std::string list;
  std::string asked;
  std::string expected;
  for (int i = 0; i < 50'000; ++i) {
    std::string host = "h" + std::to_string(i) + ".example";
    for (std::uint32_t more = random() % (i % 100 == 0 ? 90 : 3); more > 0; --more)
      host.insert(0, "x.");
    const std::string found = "label" + std::to_string(random() % 300);
    list.append(host).append(",").append(found).append("\n");
    asked.append("www.").append(host).append("\nnot-").append(host).append("\n");
    expected.append("www.").append(host).append("=").append(found).append("\n");
  }
  build(list);
  EXPECT_TRUE(check(asked) == expected);
}

TEST_F(BlocklistTest, AKeyWithTwoLabelsKeepsTheFirst) {
  build("a.example,spam\nA.example,spam\na.example,malware\n");
  EXPECT_EQ(label("http://a.example/"), "spam");
  EXPECT_EQ(summary_.repeats, 2);
  EXPECT_TRUE(
      warnings_.ends_with("list:3: a.example keeps its first label \"spam\", not \"malware\"\n"))
      << warnings_;
}

TEST_F(BlocklistTest, CountsAndShowsWhatItDoesNotUnderstand) {
  build(
      "bad.example\nMy \x1b[2J list\n@@||a.example^\na.example,b.example##.ad\n"
      "||a.example^$third-party\na.example:8080\n42\n192.0.2.0/24\nftp://a.example/\ncom\n"
      "||c.example^$domain=d.example|a.example\n0.0.0.0 not_a!host\n" +
      std::string(2'000'000, 'x') + "\n");
  EXPECT_EQ(summary_.entries, 1);
  EXPECT_EQ(summary_.not_understood, 12);
  EXPECT_NE(warnings_.find("list:2: "), std::string::npos);
  EXPECT_NE(warnings_.find("My \\x1b[2J list\n"), std::string::npos);
  EXPECT_NE(warnings_.find("12 lines in all"), std::string::npos);
  EXPECT_THROW(build("<html>Not found</html>\n"), std::runtime_error);
  EXPECT_THROW(build("host,label\na.example,\"open\nb.example,x\n"), std::runtime_error);
  build("# Nothing yet\n");
  EXPECT_EQ(label("http://a.example/"), "-");
}

TEST_F(BlocklistTest, CheckGivesTheListedLinesAsWritten) {
  build("a.example,spam\nb.example\n");
  EXPECT_EQ(check("https://WWW.a.example/p\nc.example\n0.0.0.0 b.example a.example\n"),
            "https://WWW.a.example/p=spam\n0.0.0.0 b.example a.example=\n");
}

TEST_F(BlocklistTest, ADamagedFileIsRefused_C6) {
  build("a.example,spam\nb.example,ads\n");
  const std::string sound = read_file(directory_ / "compiled");
  for (std::size_t i = 0; i < sound.size(); ++i) {
    std::string flipped = sound;
    flipped[i] ^= static_cast<char>(1 << i % 8);
    for (const std::string& bytes : {flipped, sound.substr(0, i)}) {
      write_file(directory_ / "damaged", bytes);
      EXPECT_THROW(Blocklist::open(directory_ / "damaged"), std::runtime_error) << i;
    }
  }
}

// Written by `bloomfront blocklist build list.csv -o list.bfb`. If this fails, users' compiled
// lists are misread: raise the format version.
TEST_F(BlocklistTest, OpensAListOfFormat1) {
  list_ = Blocklist::open(source_path("tests/fixtures/blocklist-1/list.bfb"));
  expect_labels({{"http://www.a.example/", "spam"},
                 {"https://b.example:81/~x?q", "ads"},
                 {"https://b.example/~x?q", "-"},
                 {"http://xn--bcher-kva.example/", ""},
                 {"http://192.0.2.1/", "scanner"},
                 {"http://[2001:db8::1]/", "scanner"},
                 {"http://a.zip/", "spam"},
                 {"http://c.example/", "-"}});
  build(read_file(source_path("tests/fixtures/blocklist-1/list.csv")));
  EXPECT_TRUE(read_file(directory_ / "compiled") ==
              read_file(source_path("tests/fixtures/blocklist-1/list.bfb")));
}

}  // namespace
}  // namespace bloomfront::testing
