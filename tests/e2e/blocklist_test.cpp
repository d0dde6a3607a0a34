#include "tests/e2e/crawl_fixture.h"

namespace bloomfront::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class Blocklists : public CrawlFixture {
 protected:
  [[nodiscard]] Finished blocklist(const Words& words, const std::string& input = "") const {
    return run(Words{bloomfront_program(), "blocklist"} + words,
               {.directory = scratch.path(), .input = input});
  }

  [[nodiscard]] std::string compiled(const std::string& list) const {
    const Finished built = blocklist({"build", "-o", "bad.bfb"}, list);
    EXPECT_EQ(built.status, 0) << built.err;
    return scratch / "bad.bfb";
  }
};

TEST_F(Blocklists, BuildReportsWhatItReadAndCheckPrintsListedLines) {
  write_file(scratch / "list.gz",
             gzip_of("# Bad sites\n0.0.0.0 a.example\n||b.example^\nc.example,phishing\n"
                     "C.example,spam\nwhat is this?\n"));
  const Finished built = blocklist({"build", "list.gz", "-o", "bad.bfb", "--bits", "16", "--json"});
  EXPECT_EQ(built.status, 0);
  EXPECT_THAT(built.out, HasSubstr(R"("entries":3,"labels":2,"repeats":1,"second_labels":1,)"
                                   R"("not_understood":1,"bits":16)"));
  EXPECT_THAT(built.err, AllOf(HasSubstr("list.gz:6: not understood"),
                               HasSubstr("list.gz:5: c.example keeps its first label")));

  const std::string asked = "https://www.a.example/x\ngood.example\nWWW.C.example\n";
  for (const char* file : {"bad.bfb", "list.gz"}) {
    EXPECT_EQ(blocklist({"check", file}, asked).out,
              "https://www.a.example/x\nWWW.C.example\tphishing\n");
  }
  EXPECT_THAT(blocklist({"check", "bad.bfb", "--json"}, asked).out,
              HasSubstr(R"("checked":3,"not_understood":0,"listed":2)"));
}

TEST_F(Blocklists, MistakesGiveOneLineAndLeaveTheOldFileAlone) {
  const std::string before = read_file(compiled("a.example\n"));
  std::filesystem::create_directory(scratch / "folder");
  expect_one_line(blocklist({"build"}), 2, "-o FILE");
  expect_one_line(blocklist({"build", "-o", "folder"}), 2, "not an ordinary file");
  expect_one_line(blocklist({"build", "-o", "bad.bfb", "--bits", "12"}), 2, "32");
  expect_one_line(blocklist({"build", "bad.bfb", "-o", "./bad.bfb"}), 2, "the list itself");
  expect_one_line(blocklist({"build", "absent.txt", "-o", "bad.bfb"}), 1, "absent.txt");
  const std::string archive = gzip_of("b.example\n");
  expect_one_line(blocklist({"build", "-o", "bad.bfb"}, archive.substr(0, archive.size() - 4)), 1,
                  "standard input");
  EXPECT_EQ(read_file(scratch / "bad.bfb"), before);
}

TEST_F(Blocklists, ACrawlSendsNothingToWhatIsListed) {
  const MockServer server([&](const HttpRequest& request) {
    if (request.target == "/moved") return redirect_to(server.url("/landing", 1));
    if (request.target != "/") return page_linking({});
    return page_linking({"/good", "/secret", "/moved", server.url("/link", 1)});
  });
  write_file(scratch / "urls.txt", server.url("/secret") + '\n');
  const Words words{server.url("/"),     server.url("/seed", 1),
                    "--scope.blocklist", compiled(MockServer::address(1) + ",malware\n"),
                    "--scope.blocklist", scratch / "urls.txt",
                    "--scope.span",      "any"};
  const Finished finished = crawl(words);
  EXPECT_THAT(server.targets(), UnorderedElementsAre("/", "/good", "/moved"));
  for (const HttpRequest& request : server.requests()) {
    EXPECT_EQ(request.address, MockServer::address(0)) << request.target;
  }
  EXPECT_THAT(finished.out, AllOf(HasSubstr(R"("malware":3)"), HasSubstr(R"("unlabelled":1)")));
  EXPECT_THAT(run({bloomfront_program(), "status", "--dir", directory}).out,
              HasSubstr("3 malware"));
  EXPECT_THAT(run({bloomfront_program(), "check", server.url("/x", 1), "--dir", directory},
                  {.directory = "/"})
                  .out,
              HasSubstr("in scope.blocklist: malware"));
}

TEST_F(Blocklists, AListGivenLaterCoversWhatIsQueued) {
  const MockServer server(site_of({{"/", page_linking({"/a", "/b"})}}));
  crawl({server.url("/"), "--scope.max-pages", "1"});
  crawl({server.url("/"), "--scope.max-pages", "10", "--scope.blocklist",
         compiled("url,label\n" + server.url("/a") + ",opt-out\n")});
  EXPECT_THAT(server.targets(), UnorderedElementsAre("/", "/b"));
  EXPECT_EQ(record_of(server.url("/a")).outcome, "skipped");
  EXPECT_THAT(record_of(server.url("/a")).reason, HasSubstr("opt-out"));
}

TEST_F(Blocklists, ADamagedListStopsACrawlBeforeItsFirstRequest_C6) {
  const MockServer server(site_of({}));
  const std::string path = compiled("a.example\n");
  const std::string sound = read_file(path);
  for (const std::size_t size : {sound.size() - 1, std::size_t{0}}) {
    write_file(path, sound.substr(0, size));
    expect_one_line(run(fast_crawl({server.url("/"), "--scope.blocklist", path})), 1, path);
    expect_one_line(blocklist({"check", path}, "a.example\n"), 1, path);
  }
  EXPECT_EQ(server.request_count(), 0U);
}

}  // namespace
}  // namespace bloomfront::testing
