// Dense objects in checkpoints.
#include "runtime/base/bytes.h"
#include "runtime/program/dense.h"

namespace fal::rt {

void Dense::save(std::string& bytes) {
  if (isDerived()) return;
  const fal_dense* whole = host();
  bytes += bytesOf(whole);
  appendList(members_, bytes);
  bytes.append(values(), usedBytes() - sizeof *whole);
}

void Dense::restore(ByteReader& bytes) {
  if (bytes.empty()) return reset();
  const auto saved = bytes.value<fal_dense>();
  if (auto members = bytes.list<std::vector<fal_member>>(); members.empty())
    reshape(saved.rows, saved.columns);
  else
    reshape(std::move(members));
  bytes.copyTo(values(), usedBytes() - sizeof saved);
}

}  // namespace fal::rt
