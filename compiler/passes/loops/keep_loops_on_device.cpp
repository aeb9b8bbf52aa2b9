
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/device.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

void hoistDeclarations(Module& module, Block& block, const VarSet& unsteady, Block& hoisted) {
  Block out;
  for (Stmt& stmt : block) {
    if (!stmt.parallel) {
      hoistDeclarations(module, stmt.body, unsteady, hoisted);
      hoistDeclarations(module, stmt.other, unsteady, hoisted);
    }
    Var* object = stmt.kind == StmtKind::Declare && stmt.var->storage == Storage::Local ? stmt.var : nullptr;
    const bool property =
        object != nullptr && object->type.isPointProperty() && unsteady.count(object->type.graph) == 0;
    if (!property && (object == nullptr || object->type.kind != TypeKind::Collection)) {
      out.push_back(std::move(stmt));
      continue;
    }
    hoisted.push_back(declare(object, stmt.keepsValues ? stmt.value : nullptr));
    hoisted.back().keepsValues = true;
    if (stmt.keepsValues) continue;
    if (!property) {
      out.push_back(action(Action::Resize, object, {longConstant(0)}, stmt.range));
      continue;
    }
    Var* point = module.newVar("p", TypeKind::Point);
    const Expr first = named(module, out, "first", stmt.value ? stmt.value : zero(*object->type.element));
    out.push_back(forEach(Domain::Points, point, object->type.graph,
                          {assign(element(object, use(point)), first)}, true, stmt.range));
  }
  block = std::move(out);
}

/// A line of numbers for standard output or standard error becomes a stage of one item, after which the
/// driver prints it and lets the region go on.
void printFromStages(Module& module, Block& block) {
  for (Stmt& stmt : block) {
    if (stmt.parallel || (isLoop(stmt) && !holdsParallelLoop(stmt))) continue;
    printFromStages(module, stmt.body);
    printFromStages(module, stmt.other);
    if (!isAction(stmt, Action::Print) || stmt.arguments[0]->op != Op::StandardStream ||
        stmt.arguments[0]->integer == 0)
      continue;
    const std::vector<Expr> values(stmt.arguments.begin() + 1, stmt.arguments.end());
    if (values.size() > mostMessageOperands || !llvm::all_of(values, deviceComputes)) continue;
    Block body;
    Stmt print = stmt;
    print.integer = stmt.arguments[0]->integer;
    print.arguments.clear();
    for (const Expr& value : values) print.arguments.push_back(named(module, body, "value", value));
    body.push_back(std::move(print));
    stmt =
        rangeLoop(module.newVar("once", TypeKind::Long), longConstant(1), std::move(body), true, stmt.range);
    stmt.remarks.emplace_back("prints through the driver, so that the loop around it stays on the device");
  }
}

}  // namespace

void keepLoopsOnDevice(Module& module) {
  for (Function& function : module.functions)
    expand(function.body, [&](Stmt&& stmt, Block& out) {
      if (isLoop(stmt) && !stmt.parallel && holdsParallelLoop(stmt)) {
        if (isLoopOver(stmt, Domain::Range)) stmt = asPlainLoop(module, std::move(stmt), out);
        VarSet unsteady = writtenIn(stmt);
        unsteady.merge(declaredIn(stmt.body));
        hoistDeclarations(module, stmt.body, unsteady, out);
        spellOutCopies(module, stmt.body, true);
        // Where the loop needs the host anyway, each line would cost a launch.
        Stmt printing = stmt;
        printFromStages(module, printing.body);
        printFromStages(module, printing.other);
        if (fitsInStep(printing)) stmt = std::move(printing);
      }
      out.push_back(std::move(stmt));
    });
}

}  // namespace fal::ir
