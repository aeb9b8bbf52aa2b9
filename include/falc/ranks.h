// Generated libraries on the caller's own MPI ranks.
#pragma once

#include <falc/library.h>
#include <mpi.h>

namespace falc {

/// A runtime that deals its graphs out to the ranks of `ranks`. All of them make this call and every later
/// one together, with the same arguments, and all get the results or the Error. MPI stays the caller's to
/// initialise, with MPI_THREAD_FUNNELED or more, and to finalise.
Runtime runtimeOn(MPI_Comm ranks, const Options& options = {});

}  // namespace falc
