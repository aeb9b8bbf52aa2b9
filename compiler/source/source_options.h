// What decides a program's text, beside its own file.
#pragma once

#include <string>
#include <vector>

namespace fal {

struct SourceOptions {
  /// Each `NAME` or `NAME=value`.
  std::vector<std::string> defines = {};
  /// Where `import` looks after the importing file's folder.
  std::vector<std::string> importFolders = {};
  /// The folder in which it looks last; empty if there is none.
  std::string standardLibrary = {};
};

}  // namespace fal
