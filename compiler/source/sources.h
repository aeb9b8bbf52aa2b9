// The text of a program, and places in it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class SourceMgr;
}

namespace fal {

/// Bytes [begin, end) of one file. File 0 is nowhere.
struct SourceRange {
  unsigned file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct SourcePosition {
  std::string path;
  unsigned line = 0;
  unsigned column = 0;
};

/// Owns every file that a compilation reads.
class Sources {
 public:
  Sources();
  ~Sources();
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  /// Reads a file and gives its number, or nothing and the reason in `why`.
  std::optional<unsigned> addFile(const std::string& path, std::string& why);
  unsigned addText(const std::string& name, std::string_view text);

  std::string_view text(unsigned file) const;
  std::string_view text(SourceRange range) const;
  /// The line on which the range begins, without its indentation and line end.
  std::string_view lineText(SourceRange range) const;
  SourcePosition position(SourceRange range) const;
  const llvm::SourceMgr& manager() const { return *manager_; }

 private:
  std::unique_ptr<llvm::SourceMgr> manager_;
};

}  // namespace fal
