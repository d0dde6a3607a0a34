#include "worker/command.h"

int main(int argc, char** argv) {
  return bloomfront::run_program(bloomfront::worker_command(), argc, argv);
}
