#include "runtime/mpi/communicator.hpp"

#include <new>

#include "base/fail.hpp"

namespace asterism::runtime {
namespace {

// A letter for the type, and then the message.
std::string describe(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
    return {};
  } catch (const InputError& input) {
    return fmt::format("I{}", input.what());
  } catch (const Cancelled& cancelled) {
    return fmt::format("C{}", cancelled.what());
  } catch (const std::bad_alloc&) {
    return "Rout of memory";
  } catch (const std::exception& other) {
    return fmt::format("R{}", other.what());
  } catch (...) {
    return "Ra callback threw";
  }
}

}  // namespace

void rethrow_on_all_ranks(Communicator* communicator, const std::exception_ptr& own) {
  const std::vector<std::string> all = communicator != nullptr
                                           ? communicator->all_gather(describe(own))
                                           : std::vector<std::string>();
  if (own) std::rethrow_exception(own);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].empty()) continue;
    const std::string message = all[rank].substr(1);
    if (all[rank][0] == 'C') throw Cancelled(message);
    if (all[rank][0] == 'I') fail_input("{} (on rank {})", message, rank);
    fail_run("{} (on rank {})", message, rank);
  }
}

}  // namespace asterism::runtime
