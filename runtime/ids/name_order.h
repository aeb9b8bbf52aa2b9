// Sorts ids that are kept as text.
#pragma once

#include <vector>

#include "runtime/ids/name_table.h"

namespace fal::rt {

/// Puts the names in the order of `compareIds`.
void sortNames(std::vector<NameTable::Record>& names, bool numeric);

}  // namespace fal::rt
