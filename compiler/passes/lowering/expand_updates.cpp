#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

void expandUpdate(Module& module, Stmt&& stmt, bool shared, Block& out) {
  const auto once = [&](const char* name, const Expr& value) {
    return value->op == Op::Constant ? value : named(module, out, name, value);
  };
  const UpdateOp op = stmt.update;
  const Expr value = once("value", stmt.value);
  const Expr expected = op == UpdateOp::Claim ? once("expected", stmt.arguments[0]) : nullptr;
  const Expr old = named(module, out, "old", shared ? zero(stmt.place->type) : stmt.place);

  const bool replaces = isExtreme(op) || op == UpdateOp::Claim;
  const Expr next = replaces ? value : combined(op, old, value, stmt.range);
  Expr wanted = boolean(true);
  if (op == UpdateOp::Claim)
    wanted = binary(Op::Equal, old, expected);
  else if (replaces)
    wanted = beats(op, value, old);
  else if (op != UpdateOp::Add)
    wanted = binary(Op::NotEqual, next, old);

  Expr done = wanted;
  if (shared) {
    done = named(module, out, "done", boolean(false));
    out.push_back(
        action(Action::Exchange, nullptr, {stmt.place, old, wanted, next, done, value}, stmt.range));
    out.back().update = op;
  } else {
    stmt.body.insert(stmt.body.begin(), assign(stmt.place, next, stmt.range));
  }
  if (stmt.var != nullptr) out.push_back(declare(stmt.var, op == UpdateOp::Add ? old : done));
  if (!stmt.other.empty())
    out.push_back(ifThen(done, std::move(stmt.body), std::move(stmt.other), stmt.range));
  else if (!stmt.body.empty())
    appendIf(out, done, std::move(stmt.body), stmt.range);
}

void expandIn(Module& module, Block& block, bool parallel) {
  expand(block, [&](Stmt&& stmt, Block& out) {
    const bool shared = parallel && stmt.sharing == Sharing::Shared;
    if (stmt.kind == StmtKind::Update)
      expandUpdate(module, std::move(stmt), shared, out);
    else
      out.push_back(std::move(stmt));
  });
}

}  // namespace

void expandUpdates(Module& module) {
  for (Function& function : module.functions) expandIn(module, function.body, false);
  for (const auto& region : module.regions)
    for (Block* block : region->blocks()) expandIn(module, *block, block != &region->step.body);
}

}  // namespace fal::ir
