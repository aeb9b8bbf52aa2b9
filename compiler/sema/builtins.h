// The functions, methods and constants that a program need not declare. A program's own names hide them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/stmt.h"
#include "compiler/syntax/ast.h"

namespace fal::sema {

class Context;

struct Call {
  /// What a method is called on.
  ir::Expr object;
  const ast::Expr& syntax;
  /// Whether the result is used.
  bool used = true;

  const ast::Name& name() const { return syntax.operands[0]->name; }
  SourceRange range() const { return syntax.range; }
  size_t count() const { return syntax.operands.size() - 1; }
  const ast::Expr& operator[](size_t i) const { return *syntax.operands[i + 1]; }
};

enum class Effect {
  None,
  Anywhere,  ///< has effects, and may stand in a parallel loop
  Host,      ///< may not stand in a parallel loop
};

using Lowerer = std::function<ir::Expr(Context&, const Call&)>;

struct Builtin {
  /// The kind of object that has the method; Void for a function.
  ir::TypeKind owner;
  std::string name;
  size_t leastArguments;
  size_t mostArguments;
  Effect effect;
  Lowerer lower;
  /// Only the Fal files of stdlib/dense/ may call it.
  bool forLibraries = false;
};

constexpr size_t anyNumber = SIZE_MAX;

/// The table of builtins, in parts.
std::vector<Builtin> arithmeticBuiltins();
std::vector<Builtin> objectMethods();
std::vector<Builtin> inputOutputBuiltins();
std::vector<Builtin> denseBuiltins();

const Builtin* findBuiltin(ir::TypeKind owner, std::string_view name);
/// Whether every function and method of this name is free of effects.
bool isPureBuiltin(std::string_view name);
/// Calls a function, or a method of `object`. Reports if there is none.
ir::Expr callBuiltin(Context& context, const ir::Expr& object, const ast::Expr& call, bool used);
/// Null if there is none of this name.
ir::Expr builtinConstant(std::string_view name);
/// What `addPointProperty`, `addEdgeProperty` and `addProperty` declare; nothing for other names.
std::optional<ir::TypeKind> additionKind(std::string_view method);

/// The arguments, converted to `types`; nothing if one is wrong.
std::optional<std::vector<ir::Expr>> lowerArguments(Context& context, const Call& call,
                                                    const std::vector<ir::Type>& types);
/// A builtin that is one operation, or one action, on its arguments; of its object, if it is a method.
Builtin operation(ir::TypeKind owner, std::string name, ir::Op op, const std::vector<ir::Type>& parameters,
                  ir::TypeKind result, Effect effect = Effect::None);
Builtin command(ir::TypeKind owner, std::string name, ir::Action action,
                const std::vector<ir::Type>& parameters, ir::TypeKind result = ir::TypeKind::Void,
                Effect effect = Effect::Host);

}  // namespace fal::sema
