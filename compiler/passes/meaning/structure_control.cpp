
#include <llvm/ADT/STLExtras.h>

#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

using JumpTest = std::function<bool(const Stmt&)>;

bool endsInJump(const Block& block, const JumpTest& isJump) {
  if (block.empty()) return false;
  const Stmt& last = block.back();
  return isJump(last) ||
         (last.kind == StmtKind::If && endsInJump(last.body, isJump) && endsInJump(last.other, isJump));
}

/// Removes jumps to the end of `block` by moving what they skip into the other branch.
void removeJumpsToEnd(Block& block, const JumpTest& isJump) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    if (isJump(*stmt)) {
      block.erase(stmt, block.end());
      return;
    }
    if (stmt->kind != StmtKind::If) continue;
    const bool bodyJumps = endsInJump(stmt->body, isJump);
    if (!bodyJumps && !endsInJump(stmt->other, isJump) && stmt + 1 != block.end()) continue;
    Block rest(std::make_move_iterator(stmt + 1), std::make_move_iterator(block.end()));
    block.erase(stmt + 1, block.end());
    Stmt& branch = block.back();
    append(bodyJumps ? branch.other : branch.body, std::move(rest));
    removeJumpsToEnd(branch.body, isJump);
    removeJumpsToEnd(branch.other, isJump);
    return;
  }
}

/// Moves what a branch's jump skips into its other side, where it is seen to depend on the test.
void nestAfterJumps(Block& block) {
  const auto isJump = [](const Stmt& stmt) {
    return stmt.kind == StmtKind::Break || stmt.kind == StmtKind::Continue || stmt.kind == StmtKind::Exit;
  };
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    const bool bodyJumps = endsInJump(stmt->body, isJump);
    if (stmt->kind == StmtKind::If && (bodyJumps || endsInJump(stmt->other, isJump))) {
      std::move(stmt + 1, block.end(), std::back_inserter(bodyJumps ? stmt->other : stmt->body));
      block.erase(stmt + 1, block.end());
    }
    nestAfterJumps(stmt->body);
    nestAfterJumps(stmt->other);
  }
}

void openScopes(Stmt&& stmt, Block& out) {
  if (stmt.kind == StmtKind::ForEach)
    removeJumpsToEnd(stmt.body, [](const Stmt& inner) { return inner.kind == StmtKind::Continue; });
  if (stmt.parallel) nestAfterJumps(stmt.body);
  if (stmt.kind != StmtKind::Scope) {
    out.push_back(std::move(stmt));
    return;
  }
  const auto leaves = [&](const Stmt& inner) {
    return inner.kind == StmtKind::Exit && inner.var == stmt.var;
  };
  removeJumpsToEnd(stmt.body, leaves);
  // The end of a scope frees its graphs and properties.
  const bool holdsMemory = llvm::any_of(stmt.body, [](const Stmt& inner) {
    return inner.kind == StmtKind::Declare && inner.var->type.isObject() &&
           inner.var->type.kind != TypeKind::Collection;
  });
  if (holdsMemory || anyStmt(stmt.body, leaves))
    out.push_back(std::move(stmt));
  else
    append(out, std::move(stmt.body));
}

/// Turns `changed |= result` and its like into the branch that they amount to.
void spellAsTest(Stmt& stmt, Var* result) {
  if (stmt.kind != StmtKind::Assign) return;
  const auto bare = [](const Expr& expr) { return expr->op == Op::Convert ? expr->operands[0] : expr; };
  const Expr joined = bare(stmt.value);
  if (joined->op != Op::Or && joined->op != Op::BitOr && joined->op != Op::Add) return;
  const bool first = isUseOf(bare(joined->operands[0]), result);
  const bool isFlag = stmt.place->type.kind == TypeKind::Bool;
  if (!isUseOf(bare(joined->operands[first ? 0 : 1]), result) ||
      !same(bare(joined->operands[first ? 1 : 0]), stmt.place) || (joined->op == Op::Or && !isFlag))
    return;
  if (isFlag) stmt.value = boolean(true);
  stmt = ifThen(use(result), {stmt}, {}, stmt.range);
}

/// `changed = MIN(x, v); if (changed) ...` becomes an update with a body.
void foldTests(Stmt&& stmt, Block& out) {
  if (stmt.kind == StmtKind::If && stmt.body.empty()) {
    stmt.value = negation(stmt.value);
    std::swap(stmt.body, stmt.other);
  }
  const bool follows =
      !out.empty() && out.back().kind == StmtKind::Update && out.back().update != UpdateOp::Add;
  Var* result = follows ? out.back().var : nullptr;
  if (result != nullptr) spellAsTest(stmt, result);
  const bool branches = result != nullptr && stmt.kind == StmtKind::If && !holdsParallelLoop(stmt);
  const std::vector<Expr> terms = branches ? conjunctsOf(stmt.value) : std::vector<Expr>{};
  const bool tested = !terms.empty() && (isUseOf(terms[0], result) || isUseOf(negation(terms[0]), result));
  if (!tested || (terms.size() > 1 && !stmt.other.empty())) {
    out.push_back(std::move(stmt));
    return;
  }
  const bool onSuccess = isUseOf(terms[0], result);
  const auto add = [&](bool succeeded, const Expr& condition, Block statements) {
    Block added;
    appendIf(added, condition, std::move(statements), stmt.range);
    rewrite(added, [&](const Expr& expr) { return isUseOf(expr, result) ? boolean(succeeded) : nullptr; });
    append(succeeded ? out.back().body : out.back().other, std::move(added));
  };
  add(onSuccess, allOf({terms.begin() + 1, terms.end()}), std::move(stmt.body));
  add(!onSuccess, boolean(true), std::move(stmt.other));
}

}  // namespace

void structureControl(Module& module) {
  for (Function& function : module.functions) {
    expand(function.body, openScopes);
    expand(function.body, foldTests);
  }
}

}  // namespace fal::ir
