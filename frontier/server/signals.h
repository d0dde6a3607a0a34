#pragma once

#include "frontier/protocol/descriptor.h"

namespace bloomfront {

// Turns SIGINT, SIGTERM and SIGCHLD into a readable descriptor, for the rest of the process.
// Create it before any thread.
class Signals {
 public:
  Signals();

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  // Reads what has come. Returns how often the process has been asked to end, in all.
  int interrupts();

 private:
  Descriptor descriptor_;
  int interrupts_ = 0;
};

}  // namespace bloomfront
