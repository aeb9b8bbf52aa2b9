#include "compiler/passes/resumable.h"

#include "compiler/passes/build.h"

namespace fal::ir {
namespace {

/// While `after` names a stage, the step skips ahead to it; from there `after` is 0 and the step runs.
class Resumption {
 public:
  explicit Resumption(Var* after) : after_(use(after)), running_(binary(Op::Equal, after_, intConstant(0))) {}

  Block resumable(Block block) const {
    Block out;
    bool extending = false;
    for (Stmt& stmt : block) {
      const bool scalar = !anyStmt(stmt, [](const Stmt& inner) { return isAction(inner, Action::RunStage); });
      if ((scalar || isAction(stmt, Action::RunStage)) && !extending) out.push_back(ifThen(running_, {}));
      extending = scalar;
      if (scalar) {
        out.back().body.push_back(std::move(stmt));
      } else if (isAction(stmt, Action::RunStage)) {
        out.back().body.push_back(returning(intConstant(stmt.stage)));
        out.push_back(
            ifThen(binary(Op::Equal, after_, intConstant(stmt.stage)), {assign(after_, intConstant(0))}));
      } else {
        out.push_back(resumable(std::move(stmt)));
      }
    }
    return out;
  }

 private:
  Stmt resumable(Stmt stmt) const {
    if (stmt.value) {
      Expr inside = stoppedIn(stmt.body);
      if (stmt.kind == StmtKind::Loop) inside = disjunction(inside, stoppedIn(stmt.other));
      stmt.value = makeExpr(Op::Select, TypeKind::Bool, {running_, stmt.value, inside});
    }
    stmt.body = resumable(std::move(stmt.body));
    stmt.other = resumable(std::move(stmt.other));
    return stmt;
  }

  Expr stoppedIn(const Block& block) const {
    Expr inside = boolean(false);
    walk(block, [&](const Stmt& stmt) {
      if (isAction(stmt, Action::RunStage))
        inside = disjunction(inside, binary(Op::Equal, after_, intConstant(stmt.stage)));
    });
    return inside;
  }

  Expr after_;
  Expr running_;
};

}  // namespace

Block resumable(Block block, Var* after) { return Resumption(after).resumable(std::move(block)); }

}  // namespace fal::ir
