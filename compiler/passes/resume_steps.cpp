#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// While `after` names a stage, the step skips ahead to it; from there `after` is 0 and the step runs.
class Resumption {
 public:
  explicit Resumption(Var* after) : after_(use(after)), running_(binary(Op::Equal, after_, number(0))) {}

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
        out.back().body.push_back(returning(number(stmt.integer)));
        out.push_back(ifThen(binary(Op::Equal, after_, number(stmt.integer)), {assign(after_, number(0))}));
      } else {
        out.push_back(resumable(std::move(stmt)));
      }
    }
    return out;
  }

 private:
  static Expr number(int64_t stage) { return constant(TypeKind::Int, stage); }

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
        inside = disjunction(inside, binary(Op::Equal, after_, number(stmt.integer)));
    });
    return inside;
  }

  Expr after_;
  Expr running_;
};

}  // namespace

Block resumable(Block block, Var* after) { return Resumption(after).resumable(std::move(block)); }

void resumeSteps(Module& module) {
  for (const auto& region : module.regions) {
    Function& step = region->step;
    step.result = TypeKind::Int;
    step.parameters = {module.newVar("after", TypeKind::Int)};
    step.body = resumable(std::move(step.body), step.parameters.front());
    step.body.push_back(returning(constant(TypeKind::Int, 0)));
  }
}

}  // namespace fal::ir
