#include "worker/extract/robots_directives.h"

#include "filter/url/user_agent.h"

namespace bloomfront {

bool robots_tag_forbids_links(std::string_view value, std::string_view user_agent) {
  bool addressed = true;  // Until a "name:" prefix speaks to another crawler.
  while (!value.empty()) {
    const std::string_view word = leading_token(value);
    value.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (word.empty()) continue;
    if (!ascii::trim_front(value).starts_with(':')) {
      if (addressed &&
          (ascii::same_letters(word, "nofollow") || ascii::same_letters(word, "none"))) {
        return true;
      }
    } else if (ascii::starts_with_letters(word, "max-")) {
      // A directive's argument, as in "max-image-preview: none", is no directive.
      value = ascii::trim_front(ascii::trim_front(value).substr(1));
      value.remove_prefix(leading_token(value).size());
    } else if (ascii::is_letter(word.front()) && !ascii::same_letters(word, "unavailable_after")) {
      addressed = ascii::same_letters(word, product_token(user_agent)) ||
                  ascii::same_letters(word, "robots");
    }
  }
  return false;
}

}  // namespace bloomfront
