// A program's variables as a checkpoint's entries, in the order of their indices whatever held them.
#pragma once

#include <functional>

#include "runtime/checkpoint/archive.h"
#include "runtime/checkpoint/saved.h"

namespace fal::rt {

struct Session;

// Both are collectives.

/// Fills `entries` on rank 0. A graph that follows from a file for which `isIntact` holds is saved as the way
/// to make it.
void saveVariables(Session& session, std::initializer_list<Saved> variables,
                   const std::function<bool(const std::string&)>& isIntact, Entries& entries);
/// Opens the files that were open, too. Throws Error if the entries are those of other variables.
void restoreVariables(Session& session, std::initializer_list<Saved> variables, const Entries& entries);

}  // namespace fal::rt
