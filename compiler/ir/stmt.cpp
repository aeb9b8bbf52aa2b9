#include "compiler/ir/stmt.h"

namespace fal::ir {

Stmt jump(StmtKind kind, SourceRange range) {
  Stmt stmt;
  stmt.kind = kind;
  stmt.range = range;
  return stmt;
}

Stmt declare(Var* var, Expr value) {
  Stmt stmt = jump(StmtKind::Declare, var->range);
  stmt.var = var;
  stmt.value = std::move(value);
  return stmt;
}

Stmt assign(Expr place, Expr value, SourceRange range) {
  Stmt stmt = jump(StmtKind::Assign, range);
  stmt.place = std::move(place);
  stmt.value = std::move(value);
  return stmt;
}

Stmt update(UpdateOp op, Expr place, Expr value, SourceRange range) {
  Stmt stmt = assign(std::move(place), std::move(value), range);
  stmt.kind = StmtKind::Update;
  stmt.update = op;
  return stmt;
}

Stmt ifThen(Expr condition, Block then, Block otherwise, SourceRange range) {
  Stmt stmt = jump(StmtKind::If, range);
  stmt.value = std::move(condition);
  stmt.body = std::move(then);
  stmt.other = std::move(otherwise);
  return stmt;
}

Stmt loop(Expr condition, Block body, Block step, SourceRange range) {
  Stmt stmt = ifThen(std::move(condition), std::move(body), std::move(step), range);
  stmt.kind = StmtKind::Loop;
  return stmt;
}

Stmt forEach(Domain domain, Var* var, Var* object, Block body, bool parallel, SourceRange range) {
  Stmt stmt = jump(StmtKind::ForEach, range);
  stmt.domain = domain;
  stmt.var = var;
  stmt.object = object;
  stmt.body = std::move(body);
  stmt.parallel = parallel;
  return stmt;
}

Stmt action(Action what, Var* object, std::vector<Expr> arguments, SourceRange range) {
  Stmt stmt = jump(StmtKind::Action, range);
  stmt.action = what;
  stmt.object = object;
  stmt.arguments = std::move(arguments);
  return stmt;
}

}  // namespace fal::ir
