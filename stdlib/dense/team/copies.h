// Objects that several devices of one rank use at once, each for its own run of the values.
#pragma once

#include "stdlib/dense/team/team.h"

namespace fal::rt::dense {

enum class Access { ReadAll, ReadOwn, ChangeOwn, ReadAllChangeOwn };

/// A buffer for each of this rank's members, which its engine then holds, and a null one for each other. Each
/// is laid out like the object, but gets only the values that its member reads. The copies stay on the
/// devices for the next call like this one, until the host asks for the object. A member's own values are
/// its run in each of `cuts`.
std::vector<cl::Buffer> copiesOf(Team& team, Dense& dense, Access access, const std::vector<Cuts>& cuts = {});

}  // namespace fal::rt::dense
