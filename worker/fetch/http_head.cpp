#include "worker/fetch/http_head.h"

#include <curl/curl.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

#include "filter/url/url.h"

namespace bloomfront {
namespace {

struct HeadField {
  std::string_view name;
  std::string_view value;
  std::string_view lines;  // As written, with any continuation lines and the line end.

  [[nodiscard]] bool is(std::string_view other) const {
    return name.size() == other.size() && strncasecmp(name.data(), other.data(), name.size()) == 0;
  }
};

std::string_view trim_field(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

// Takes the first field off `block`. The status line and the empty line have no name of note.
HeadField take_field(std::string_view& block) {
  std::size_t end = 0;
  do {
    end = std::min(block.find('\n', end), block.size() - 1) + 1;
  } while (end < block.size() && (block[end] == ' ' || block[end] == '\t'));
  const std::string_view lines = block.substr(0, end);
  block.remove_prefix(end);
  const std::size_t colon = lines.find(':');
  if (colon == std::string_view::npos) return {.lines = lines};
  return {trim_field(lines.substr(0, colon)), trim_field(lines.substr(colon + 1)), lines};
}

// Too large a number gives the largest.
std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = UINT64_MAX;
  const char* const end = text.data() + text.size();
  if (text.empty() || std::from_chars(text.data(), end, number).ptr != end) return std::nullopt;
  return number;
}

bool is_one_line(std::string_view text) {
  return text.find_first_of(std::string_view("\r\n\0", 3)) == std::string_view::npos;
}

template <typename Visit>
void for_each_condition(const wire::Lease& lease, Visit visit) {
  const auto offer = [&visit](std::string_view name, const std::string& value) {
    if (!value.empty() && is_one_line(value)) visit(name, value);
  };
  offer("If-None-Match", lease.if_none_match());
  offer("If-Modified-Since", lease.if_modified_since());
}

}  // namespace

ResponseHead parse_response_head(std::string_view block) {
  ResponseHead head;
  while (!block.empty()) {
    const HeadField field = take_field(block);
    if (field.is("content-type")) head.content_type = field.value;
    if (field.is("content-encoding")) head.content_encoding.append(field.value) += ',';
    if (field.is("content-length")) head.content_length = whole_number(field.value);
    if (field.is("location") && head.location.empty()) head.location = field.value;
    if (field.is("retry-after")) head.retry_after = field.value;
    if (field.is("etag")) head.etag = field.value;
    if (field.is("last-modified")) head.last_modified = field.value;
    if (field.is("x-robots-tag")) head.robots_tags.push_back(field.value);
    if (field.is("set-cookie")) head.cookies.push_back(field.value);
  }
  return head;
}

std::chrono::milliseconds retry_after(std::string_view value,
                                      std::chrono::system_clock::time_point now) {
  constexpr std::int64_t kYear = 365 * 24 * 3600;
  if (const auto seconds = whole_number(value)) {
    return std::chrono::seconds(std::min<std::uint64_t>(*seconds, kYear));
  }
  const std::int64_t date = curl_getdate(std::string(value).c_str(), nullptr);
  return std::chrono::seconds(
      std::clamp<std::int64_t>(date - std::chrono::system_clock::to_time_t(now), 0, kYear));
}

std::string archived_response_head(std::string_view block) {
  std::string kept;
  kept.reserve(block.size());
  while (!block.empty()) {
    const HeadField field = take_field(block);
    if (field.is("set-cookie") || field.is("set-cookie2")) continue;
    if (field.is("transfer-encoding")) kept += "X-Crawler-";
    kept += field.lines;
  }
  return kept;
}

std::vector<std::string> request_fields(const wire::Lease& lease) {
  std::vector<std::string> fields;
  for_each_condition(lease, [&fields](std::string_view name, std::string_view value) {
    fields.emplace_back(name).append(": ").append(value);
  });
  std::copy_if(lease.secret_headers().begin(), lease.secret_headers().end(),
               std::back_inserter(fields), is_one_line);
  return fields;
}

std::string archived_request(const wire::Lease& lease, std::string_view user_agent) {
  std::string scratch;
  const std::optional<UrlView> url = parse_url(lease.url(), scratch);
  if (!url) return {};
  std::string request = "GET ";
  request.append(url->target()) += " HTTP/1.1\r\n";
  const auto add = [&](std::string_view name, std::string_view value) {
    const bool replaced = std::any_of(
        lease.secret_headers().begin(), lease.secret_headers().end(),
        [name](std::string_view secret) { return !secret.empty() && take_field(secret).is(name); });
    if (!replaced && !value.empty()) request.append(name).append(": ").append(value) += "\r\n";
  };
  add("Host", url->host_and_port());
  add("User-Agent", user_agent);
  add("Accept", "*/*");
  add("Accept-Encoding", kAcceptEncoding);
  for_each_condition(lease, add);
  return request += "\r\n";
}

}  // namespace bloomfront
