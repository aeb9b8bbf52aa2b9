#include "compiler/analysis/merges.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

using Kind = Merge::Kind;

/// The type of every scalar in a variable, or Void if it holds structs or is a point property of arrays.
Type scalarIn(const Type& type) {
  if (type.isPointProperty()) return type.element->isScalar() ? *type.element : Type();
  return type.isScalar() ? type : type.element ? scalarIn(*type.element) : Type();
}

/// Whether it would do no harm if an update succeeded in two partitions with the same value.
bool onlySetsFlags(const Block& block) {
  return !anyStmt(block, [](const Stmt& stmt) {
    return stmt.kind != StmtKind::If && stmt.kind != StmtKind::Declare &&
           !(stmt.kind == StmtKind::Assign && stmt.value->op == Op::Constant);
  });
}

/// Why updates with one operator cannot be made apart and combined, or nothing.
std::string obstacle(const Merge& merge, const std::vector<Access>& shared) {
  bool updated = false;
  for (const Access& access : shared) {
    const Stmt& stmt = *access.stmt;
    if (!access.writes()) {
      const bool differs = merge.op == UpdateOp::Add && merge.type.isInteger();
      if (!isExtreme(merge.op) && (updated || !(differs || isIdempotent(merge.op))))
        return "is read where it is updated";
      continue;
    }
    updated = true;
    if (merge.op == UpdateOp::Claim) return "is claimed, and only one iteration may succeed";
    if (stmt.var != nullptr || !stmt.other.empty() ||
        !(stmt.body.empty() || (isIdempotent(merge.op) && onlySetsFlags(stmt.body))))
      return "has an update whose result is used";
  }
  return merge.type.kind < TypeKind::Int && !isIdempotent(merge.op) ? "is too narrow for partial results"
                                                                    : "";
}

std::string chooseMerge(Merge& merge, const std::vector<Access>& shared, const Effects& effects) {
  std::vector<Access> writes = effects.of({merge.var, {}});
  llvm::erase_if(writes, [](const Access& each) { return !each.writes(); });
  const Access& first = writes.front();
  const auto all = [&](const auto& test) { return llvm::all_of(writes, test); };
  merge.range = first.range();
  merge.op = first.stmt->update;

  if (first.how == How::Union) {
    merge.kind = Kind::Union;
    return all([](const Access& write) { return write.stmt->var == nullptr; })
               ? ""
               : "has a union whose result is used";
  }
  if (all([](const Access& write) { return write.how == How::Append; })) {
    merge.kind = Kind::Append;
    return effects.reads({merge.var, {}}) ? "is read while it grows" : "";
  }
  if (!all([](const Access& write) { return write.how == How::Store || write.how == How::Update; }))
    return "is rearranged";
  if (merge.var->type.isObject() && all([&](const Access& write) { return effects.isOwn(write.field); }))
    return "";
  if (merge.type.kind == TypeKind::Void) return "holds more than one scalar for each element";
  if (all([](const Access& write) { return write.how == How::Store; })) {
    const bool flag =
        merge.var->type.isInteger() && all([&](const Access& write) {
          return write.stmt->value->op == Op::Constant && same(write.stmt->value, first.stmt->value);
        });
    if (flag) merge.kind = Kind::Flag;
    merge.flag = first.stmt->value->integer;
    return "";
  }
  if (!all([&](const Access& write) { return write.how == How::Update && write.stmt->update == merge.op; }))
    return "is written in several ways";
  const bool blind =
      llvm::all_of(shared, [](const Access& access) { return access.writes() && access.stmt->body.empty(); });
  const bool folds = !merge.var->type.isObject() && isIdempotent(merge.op);
  merge.kind = blind && !folds ? Kind::Partial : Kind::Update;
  return obstacle(merge, shared);
}

}  // namespace

Merge mergeFor(Var* var, const std::vector<Access>& shared, const Effects& effects, std::string& whyTurns) {
  Merge merge;
  merge.var = var;
  merge.type = scalarIn(var->type);
  if (const std::string why = chooseMerge(merge, shared, effects); !why.empty() && whyTurns.empty())
    whyTurns = "'" + var->name + "' " + why;
  return merge;
}

Merge mergeInTurns(Merge merge) {
  if (merge.kind != Kind::Union) merge.kind = Kind::Store;
  return merge;
}

bool needsStart(const Merge& merge) {
  return merge.var->type.isObject() ||
         !(merge.kind == Kind::Flag || (merge.kind == Kind::Update && isIdempotent(merge.op)));
}

}  // namespace fal::ir
