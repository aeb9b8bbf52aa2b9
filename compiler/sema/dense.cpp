// The shapes and elements of matrices, vectors and batches.
#include <algorithm>

#include "compiler/sema/builtins.h"
#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

size_t indicesOf(const Var* dense) {
  return dense->type.kind == TypeKind::Vector ? 1 : dense->type.kind == TypeKind::Matrix ? 2 : 3;
}

/// A number; a graph for its points; or, for the members of a batch, a vector of numbers.
Expr lowerExtent(Context& context, const ast::Expr& extent, bool ofMembers) {
  Expr value = lower(context, extent);
  if (!value) return nullptr;
  if (ofMembers && value->type == ir::containerOf(TypeKind::Vector, TypeKind::Int)) return value;
  if (value->type.kind == TypeKind::Graph)
    return ir::convert(TypeKind::Long,
                       ir::query(Op::PointCount, TypeKind::Int, value->var, {}, extent.range));
  const char* wanted = ofMembers ? "an integer or a 'Vector<int>'" : "an integer or a graph";
  return require(context, value, value->type.isInteger(), wanted, extent.range)
             ? ir::convert(TypeKind::Long, value)
             : nullptr;
}

}  // namespace

bool awaitsIndex(const Expr& expr) {
  return expr->type.isDense() || (expr->op == Op::Item && expr->type.kind == TypeKind::Void);
}

Expr indexDense(Context& context, const Expr& base, const ast::Expr& index) {
  std::vector<Expr> indices = base->operands;
  indices.push_back(lowerWhole(context, TypeKind::Long, *index.operands[1]));
  if (!indices.back()) return nullptr;
  const Type type = indices.size() == indicesOf(base->var) ? *base->var->type.element : Type();
  return ir::query(Op::Item, type, base->var, std::move(indices), index.range);
}

Expr wholeElement(Context& context, const Expr& value, SourceRange range) {
  if (!value || !awaitsIndex(value)) return value;
  const std::string& name = value->var->name;
  return context.fail(Diag::NotAValue, range,
                      {"an element of '" + name + "' is written '" + name +
                       (indicesOf(value->var) == 2 ? "[row][column]'" : "[member][row][column]'")});
}

Expr denseMember(Context& context, const Expr& object, const ast::Expr& member) {
  const size_t left = indicesOf(object->var) - object->operands.size();
  if (left == 1 && !object->operands.empty()) return wholeElement(context, object, member.range);
  const std::vector<std::string> known =
      left == 2 ? std::vector<std::string>{"rows", "cols"} : std::vector<std::string>{"size"};
  const auto found = std::find(known.begin(), known.end(), member.name.text);
  if (found == known.end())
    return context.fail(Diag::UnknownMember, member.name.range,
                        {member.name.str(), toString(object->var->type),
                         left == 2 ? "; a matrix has 'rows' and 'cols'" : "; did you mean 'size'?"});
  const Expr extent = ir::makeExpr({Op::Extent,
                                    TypeKind::Long,
                                    object->operands,
                                    object->var,
                                    found - known.begin(),
                                    0,
                                    {},
                                    member.range});
  return left == 2 ? ir::convert(TypeKind::Int, extent) : extent;
}

Expr reshape(Context& context, const Expr& object, const std::vector<const ast::Expr*>& shape,
             SourceRange range) {
  constexpr const char* forms[] = {"a vector's shape is '(size)'", "a matrix's shape is '(rows, cols)'",
                                   "a batch's shape is '(size, rows, cols)'"};
  const size_t indices = indicesOf(object->var);
  if (shape.size() != indices) return context.fail(Diag::BadDeclaration, range, {forms[indices - 1]});
  std::vector<Expr> arguments = {object};
  for (size_t i = 0; i < indices; ++i)
    arguments.push_back(lowerExtent(context, *shape[i], indices == 3 && i > 0));
  return emitIntrinsic(context, "resize", std::move(arguments), 1, range);
}

Expr emitIntrinsic(Context& context, const std::string& function, std::vector<Expr> arguments,
                   int64_t changed, SourceRange range) {
  if (anyInvalid(arguments)) return nullptr;
  ir::Stmt call =
      ir::action(ir::Action::Intrinsic, nullptr, std::move(arguments), context.libraryCall.value_or(range));
  call.text = function;
  call.integer = changed;
  context.emit(std::move(call));
  return nothing();
}

}  // namespace fal::sema
