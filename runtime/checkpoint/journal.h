// A copy of all that a run has written as its results, which a later run writes again before it goes on.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "runtime/io/write/output.h"

namespace fal::rt {

class Journal {
 public:
  /// Takes up the file as far as `mark` says, which is empty in a new run, and writes that much to `output`.
  Journal(std::string path, std::string_view mark, Output& output);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// How far it has come. That much is safe once `synchronise` has returned, which any thread may call.
  std::string mark();
  void synchronise() const;

 private:
  template <class Visitor>
  void readPieces(Visitor visit);
  void check(bool succeeded) const;

  std::string path_;
  Output& output_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  uint64_t size_ = 0;
  uint32_t checksum_ = 0;
};

}  // namespace fal::rt
