// What must be known of the whole program before any function is lowered.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "compiler/source/diagnostics.h"
#include "compiler/syntax/ast.h"

namespace fal::sema {

struct Outline {
  /// The function that a name means where it stands; null if there is none.
  const ast::Function* find(const ast::Name& name, Diagnostics& diagnostics) const;

  syntax::Imports imports;
  /// A name may have one in each file.
  std::multimap<std::string_view, const ast::Function*> functions;
  /// Those that can reach a call of themselves.
  std::set<const ast::Function*> recursive;
  /// Those whose body is `return e;`, where `e` changes nothing.
  std::set<const ast::Function*> formulas;
  /// The `a` of each `a[i] = v`: a `char` array of such a name holds numbers, not a string.
  std::set<std::string_view> storedArrays;
  /// Falcon's `addPointProperty` and its like, by the name that they add.
  std::multimap<std::string_view, const ast::Expr*> additions;
};

/// Reports functions that are defined twice in one file.
Outline outlineOf(const ast::Program& program, Diagnostics& diagnostics);

}  // namespace fal::sema
