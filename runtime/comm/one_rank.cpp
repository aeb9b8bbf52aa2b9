// Alone in its file, so that the linker leaves it out where comm/mpi/ has come first.
#include "runtime/comm/transport.h"

namespace fal::rt {

std::unique_ptr<Transport> connectRanks() { return singleProcess(); }

}  // namespace fal::rt
