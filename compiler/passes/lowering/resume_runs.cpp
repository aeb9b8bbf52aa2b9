#include <algorithm>
#include <utility>

#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// While `resume` names a save point, `main` only declares its variables on the way there.
class HostResumption {
 public:
  HostResumption(Module& module, Var* resume)
      : module_(module), resume_(use(resume)), running_(binary(Op::Equal, resume_, intConstant(0))) {}

  Block resumable(Block block) {
    const auto end = std::find_if(block.rbegin(), block.rend(), lastSavePointIn).base();
    Block out;
    bool extending = false;
    const auto guard = [&](Block statements) {
      if (!std::exchange(extending, true)) out.push_back(ifThen(running_, {}));
      append(out.back().body, std::move(statements));
    };
    const auto emit = [&](Stmt stmt) {
      extending = false;
      out.push_back(std::move(stmt));
    };
    for (auto next = block.begin(); next != end; ++next) {
      Stmt& stmt = *next;
      const bool declares = declaredBy(stmt) != nullptr && stmt.var->storage == Storage::Local;
      if (const int last = lastSavePointIn(stmt)) {
        const bool isLast = next + 1 == end;
        Stmt entered = entering(std::move(stmt));
        emit(isLast ? std::move(entered)
                    : ifThen(binary(Op::LessEqual, resume_, intConstant(last)), {std::move(entered)}));
      } else if (stmt.kind == StmtKind::Declare && (declares || stmt.var->type.isProperty())) {
        if (stmt.value && stmt.value->op != Op::Constant)
          stmt.value = ifRunning(stmt.value, zero(stmt.value->type));
        emit(std::move(stmt));
      } else if (declares) {
        emit(declare(stmt.var));
        guard(asAssignment(module_, std::move(stmt)));
      } else {
        guard({std::move(stmt)});
      }
    }
    std::move(end, block.end(), std::back_inserter(out));
    return out;
  }

 private:
  /// They are numbered in the order of the text, so a run that seeks a higher one goes past.
  static int lastSavePointIn(const Stmt& outer) {
    int last = 0;
    walk(outer, [&](const Stmt& stmt) {
      if (stmt.kind == StmtKind::Loop) last = std::max(last, stmt.savePoint);
      if (stmt.kind == StmtKind::Launch)
        for (const ExchangePlan& plan : stmt.region->partitioning.plans)
          last = std::max(last, plan.savePoint);
    });
    return last;
  }

  Expr ifRunning(const Expr& value, const Expr& otherwise) const {
    return makeExpr(Op::Select, value->type, {running_, value, otherwise});
  }
  Expr seeks(int savePoint) const { return binary(Op::Equal, resume_, intConstant(savePoint)); }

  Stmt passing(int number) const {
    const SavePoint& point = module_.savePoints[number - 1];
    Stmt stmt = action(Action::SavePoint, nullptr, {}, point.range);
    stmt.savePoint = number;
    for (Var* var : point.live) stmt.arguments.push_back(use(var));
    return stmt;
  }

  Stmt entering(Stmt stmt) {
    if (stmt.kind == StmtKind::Launch) return launchedUntilItEnds(std::move(stmt));
    if (stmt.kind == StmtKind::If)
      stmt.value = ifRunning(stmt.value, binary(Op::LessEqual, resume_,
                                                intConstant(lastSavePointIn(ifThen(running_, stmt.body)))));
    stmt.body = resumable(std::move(stmt.body));
    stmt.other = resumable(std::move(stmt.other));
    if (stmt.kind != StmtKind::Loop) return stmt;
    stmt.value = disjunction(negation(running_), stmt.value);
    if (stmt.savePoint == 0) return stmt;
    const Expr due = makeExpr(Op::SaveIsDue, TypeKind::Bool, {});
    stmt.body.insert(stmt.body.begin(), ifThen(ifRunning(due, seeks(stmt.savePoint)),
                                               {passing(stmt.savePoint), assign(resume_, intConstant(0))}));
    return stmt;
  }

  /// A region begins at the save point that `resume` names, and leaves there the one at which it has stopped.
  Stmt launchedUntilItEnds(Stmt launch) const {
    Block body;
    for (const ExchangePlan& plan : launch.region->partitioning.plans)
      if (plan.savePoint != 0) body.push_back(ifThen(seeks(plan.savePoint), {passing(plan.savePoint)}));
    launch.arguments = {resume_};
    body.push_back(std::move(launch));
    body.push_back(ifThen(running_, {jump(StmtKind::Break)}));
    return loop(boolean(true), std::move(body));
  }

  Module& module_;
  Expr resume_;
  Expr running_;
};

}  // namespace

void resumeRuns(Module& module) {
  if (module.savePoints.empty()) return;
  Block& body = module.functions.front().body;
  Var* resume = module.newVar("resume", TypeKind::Int);
  body = HostResumption(module, resume).resumable(std::move(body));
  body.insert(body.begin(), declare(resume, makeExpr(Op::ResumeAt, TypeKind::Int, {})));
}

}  // namespace fal::ir
