#include "cuda/child_process.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "lbm/errors.hpp"

namespace lbm::cuda {
namespace {

/// Shared by parent and child. Only the pages that are written take memory.
struct Mailbox {
  enum class State { empty, result, error };
  static constexpr std::size_t kCapacity = 16 << 20;

  State state;
  std::size_t size;
  char bytes[kCapacity];

  void put(State kind, const std::string& text) {
    if (text.size() > kCapacity) return;
    size = text.copy(bytes, text.size());
    state = kind;
  }
};

[[noreturn]] void fail_to_start() {
  throw SystemError(std::string("cannot start the compiler: ") + std::strerror(errno));
}

}  // namespace

std::string in_child_process(const std::function<std::string()>& work) {
  void* const memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_to_start();  // NOLINT(performance-no-int-to-ptr): the macro's cast
  const auto unmap = [](Mailbox* mapped) { munmap(mapped, sizeof(Mailbox)); };
  const std::unique_ptr<Mailbox, decltype(unmap)> mailbox(static_cast<Mailbox*>(memory), unmap);

  const pid_t child = fork();
  if (child < 0) fail_to_start();
  if (child == 0) {
    try {
      mailbox->put(Mailbox::State::result, work());
    } catch (const std::exception& error) {
      mailbox->put(Mailbox::State::error, error.what());
    }
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (mailbox->state == Mailbox::State::empty) throw SystemError("the compiler's process died");
  std::string text(mailbox->bytes, mailbox->size);
  if (mailbox->state == Mailbox::State::error) throw SystemError(text);
  return text;
}

}  // namespace lbm::cuda
