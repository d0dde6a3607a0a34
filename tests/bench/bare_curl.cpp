// Fetches the URLs on standard input over 32 connections and throws the bodies away: what libcurl
// and the server can do when nothing is parsed or stored. Usage: bare_curl [CA-FILE]
#include <curl/curl.h>

#include <iostream>
#include <string>

namespace {

std::size_t discard(char* /*bytes*/, std::size_t /*one*/, std::size_t size, void* /*unused*/) {
  return size;
}

bool start_next(CURLM* multi, CURL* easy) {
  std::string url;
  if (!std::getline(std::cin, url)) return false;
  curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
  curl_multi_add_handle(multi, easy);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  CURLM* multi = curl_multi_init();
  int active = 0;
  for (int i = 0; i < 32; ++i) {
    CURL* easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 128L << 10);
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    if (argc > 1) curl_easy_setopt(easy, CURLOPT_CAINFO, argv[1]);
    if (start_next(multi, easy)) ++active;
  }
  while (active > 0) {
    int count = 0;
    curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
    curl_multi_perform(multi, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
      if (message->data.result != CURLE_OK) {
        std::cerr << curl_easy_strerror(message->data.result) << '\n';
        return 1;
      }
      CURL* easy = message->easy_handle;
      curl_multi_remove_handle(multi, easy);
      if (!start_next(multi, easy)) --active;
    }
  }
}
