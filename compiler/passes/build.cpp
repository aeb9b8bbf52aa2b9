#include "compiler/passes/build.h"

namespace fal::ir {

namespace {

void returnInsteadOfContinue(Block& block, const Expr& value) {
  for (Stmt& stmt : block) {
    if (stmt.kind == StmtKind::Continue) stmt = returning(value);
    if (isLoop(stmt)) continue;
    returnInsteadOfContinue(stmt.body, value);
    returnInsteadOfContinue(stmt.other, value);
  }
}

}  // namespace

void addFunction(Stage& stage, std::string name, const Type& result, std::vector<Var*> parameters, Block body,
                 const Expr& onContinue) {
  returnInsteadOfContinue(body, onContinue);
  stage.functions.push_back(
      {std::move(name), stage.loop.range, result, std::move(parameters), std::move(body)});
}

Block asAssignment(Module& module, Stmt declaring) {
  Var* var = declaring.var;
  if (declaring.kind == StmtKind::Declare) return {firstAssignment(declaring)};
  declaring.var = module.newVar(var->name, var->type);
  const Expr value = use(declaring.var);
  return {std::move(declaring), assign(use(var), value, var->range)};
}

void spellOutCopies(Module& module, Block& block, bool parallel) {
  expand(block, [&](Stmt&& stmt, Block& out) {
    const bool swap = isAction(stmt, Action::Swap);
    if ((!swap && !isAction(stmt, Action::Copy)) || stmt.object->type.kind != TypeKind::Collection) {
      out.push_back(std::move(stmt));
      return;
    }
    const SourceRange range = stmt.range;
    Var* first = stmt.object;
    Var* second = stmt.arguments[0]->var;
    const auto resize = [&](Var* collection, const Expr& size) {
      out.push_back(action(Action::Resize, collection, {size}, range));
    };
    Var* index = module.newVar("i", TypeKind::Long);
    const Expr here = itemOf(first, use(index), range);
    const Expr there = itemOf(second, use(index), range);
    if (!swap) {
      resize(first, sizeOf(second));
      out.push_back(rangeLoop(index, sizeOf(first), {assign(here, there)}, parallel, range));
      return;
    }
    const Expr firstSize = named(module, out, "first_size", sizeOf(first));
    const Expr secondSize = named(module, out, "second_size", sizeOf(second));
    resize(first, binary(Op::Max, firstSize, secondSize));
    resize(second, sizeOf(first));
    Block body;
    const Expr kept = named(module, body, "kept", here);
    append(body, {assign(here, there), assign(there, kept)});
    out.push_back(rangeLoop(index, sizeOf(first), std::move(body), parallel, range));
    resize(first, secondSize);
    resize(second, firstSize);
  });
}

Stmt asPlainLoop(Module& module, Stmt&& counted, Block& out) {
  const Expr index = named(module, out, "i", counted.arguments[0]);
  const Expr end = named(module, out, "end", counted.arguments[1]);
  counted.body.insert(counted.body.begin(), declare(counted.var, index));
  return loop(binary(Op::Less, index, end), std::move(counted.body),
              {assign(index, combined(UpdateOp::Add, index, constant(index->type, 1), counted.range))},
              counted.range);
}

}  // namespace fal::ir
