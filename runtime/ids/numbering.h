// From the ids that occur in a file to dense indices in the order of those ids.
#pragma once

#include <vector>

#include "runtime/comm/team.h"
#include "runtime/ids/ids.h"
#include "runtime/ids/name_table.h"

namespace fal::rt {

/// Ids as they were read: small numbers stand for themselves, and all others go through a NameTable.
struct IdColumn {
  HostArray<uint32_t> values;
  /// Whether the values are codes of names.
  bool coded = false;
};

struct Numbering {
  int32_t points = 0;
  std::shared_ptr<const Ids> ids;
};

/// Throws Error if there are more points than indices.
int32_t checkedPointCount(size_t points);

/// Replaces each id by its index. Whole numbers order by value, unless there is a name among them: then all
/// ids order as bytes. The points are those of all ranks. Throws Error, after the file's `label`, if one
/// number is spelled in two ways. Empties `names`.
Numbering numberPoints(const std::vector<IdColumn*>& columns, NameTable& names, Team& team,
                       const std::string& label);

}  // namespace fal::rt
