#include "filter/logs/input.h"

#include "filter/logs/decoder.h"
#include "filter/logs/raw_input.h"

namespace bloomfront {

Input::Input(const std::string& path) : raw_(std::make_unique<RawInput>(path)) {}
Input::~Input() = default;

std::size_t Input::read(std::span<char> into) {
  if (!decoder_) decoder_ = Decoder::open(*raw_);
  return decoder_->read(into);
}

bool Input::ready(std::chrono::milliseconds patience) const { return raw_->ready(patience); }
void Input::interrupt() { raw_->interrupt(); }

const std::string& Input::name() const { return raw_->name(); }
std::optional<std::uint64_t> Input::size() const { return raw_->size(); }
std::uint64_t Input::bytes_read() const { return raw_->bytes_read(); }

std::uint64_t Input::bytes_decoded() const {
  return bytes_read() - (decoder_ ? decoder_->unused() : 0);
}

}  // namespace bloomfront
