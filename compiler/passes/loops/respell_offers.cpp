
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/values.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// `test ? taken : other` as a minimum or a maximum, or null.
Expr asExtreme(const Expr& test, const Expr& taken, const Expr& other) {
  const std::optional<Comparison> comparison =
      isComparison(test->op) && taken->type.kind >= TypeKind::Int && taken->type.isScalar()
          ? comparisonWith(test, taken)
          : std::nullopt;
  if (!comparison || !same(comparison->other, other)) return nullptr;
  // Floating values that are equal, or unordered, can still be told apart.
  const bool loose = !taken->type.isFloating();
  const Op op = comparison->op;
  if (op == Op::Less || (op == Op::LessEqual && loose)) return binary(Op::Min, other, taken, test->range);
  if (op == Op::Greater || (op == Op::GreaterEqual && loose))
    return binary(Op::Max, other, taken, test->range);
  return nullptr;
}

/// Choices become `min` and `max`, and a local that is changed at once starts with its second value.
void spellExtremes(Block& body) {
  const VarSet locals = declaredIn(body);
  const auto setsLocal = [&](const Stmt& stmt) {
    return assignsVariable(stmt) && locals.count(stmt.place->var) != 0;
  };
  rewrite(body, [](const Expr& expr) {
    return expr->op == Op::Select ? asExtreme(expr->operands[0], expr->operands[1], expr->operands[2])
                                  : nullptr;
  });
  expand(body, [&](Stmt&& stmt, Block& out) {
    if (isPlainIf(stmt) && stmt.body.size() == 1 && setsLocal(stmt.body[0])) {
      const Stmt store = stmt.body[0];
      std::vector<Expr> terms = conjunctsOf(stmt.value);
      if (const Expr extreme = terms.empty() ? nullptr : asExtreme(terms.back(), store.value, store.place)) {
        terms.pop_back();
        stmt.body[0].value = extreme;
        stmt.value = allOf(terms);
        if (terms.empty()) stmt = assign(store.place, extreme, store.range);
      }
    }
    const bool follows = setsLocal(stmt) && !out.empty() && out.back().kind == StmtKind::Declare &&
                         out.back().var == stmt.place->var && out.back().value;
    if (follows && (stmt.value->op == Op::Min || stmt.value->op == Op::Max) &&
        same(stmt.value->operands[0], stmt.place) && !mentions(stmt.value->operands[1], stmt.place->var))
      out.back().value = withOperands(stmt.value, {out.back().value, stmt.value->operands[1]});
    else
      out.push_back(std::move(stmt));
  });
}

/// Every statement of the program that gives a variable, or any of its elements, a value.
class Writers {
 public:
  explicit Writers(const Module& module) {
    for (const Function& function : module.functions)
      walk(function.body, [&](const Stmt& stmt) {
        if (stmt.kind == StmtKind::Declare) declared_.insert(stmt.var);
        if (stmt.var != nullptr) note(stmt.var, stmt);
        for (const Expr& place : placesWrittenBy(stmt)) note(placeRoot(place)->var, stmt);
        for (const Var* object : objectsChangedBy(stmt)) note(object, stmt);
      });
    for (const Parameter& parameter : module.parameters) declared_.erase(parameter.var);
  }

  /// Whether it has no value from outside, each store passes `stored` and each update `updated`.
  bool all(const Var* var, const std::function<bool(const Expr&)>& stored,
           const std::function<bool(const Stmt&)>& updated) const {
    if (declared_.count(var) == 0) return false;
    const Block& writes = writes_.at(var);
    return llvm::all_of(writes, [&](const Stmt& stmt) {
      if (stmt.kind == StmtKind::Update) return stmt.var != var && updated(stmt);
      return (stmt.kind == StmtKind::Declare || stmt.kind == StmtKind::Assign) &&
             (!stmt.value || stored(stmt.value));
    });
  }

 private:
  void note(const Var* var, const Stmt& stmt) { writes_[var].push_back(stmt); }

  VarSet declared_;
  std::map<const Var*, Block> writes_;
};

/// `x[p] != c` as `x[p] > c`, if the property starts no lower and only rises; and the other way round.
Expr asOrder(const Expr& test, const Writers& writers) {
  if (test->op != Op::NotEqual || test->operands[0]->op != Op::Element ||
      test->operands[1]->op != Op::Constant)
    return nullptr;
  const Expr& bound = test->operands[1];
  if (!bound->type.isSigned() && !bound->type.isFloating()) return nullptr;
  for (const UpdateOp op : {UpdateOp::Min, UpdateOp::Max}) {
    const auto isWithin = [&](const Expr& value) {
      const Expr& low = op == UpdateOp::Max ? bound : value;
      const Expr& high = op == UpdateOp::Max ? value : bound;
      return value->op == Op::Constant &&
             (bound->type.isFloating() ? low->real <= high->real : low->integer <= high->integer);
    };
    if (isWithin(zero(bound->type)) && writers.all(test->operands[0]->var, isWithin,
                                                   [&](const Stmt& update) { return update.update == op; }))
      return beats(op, test->operands[0], bound);
  }
  return nullptr;
}

/// Whether all that the program asks of the count is whether it is zero.
bool isOnlyTested(const Module& module, const Var* count, const Writers& writers) {
  const auto isCount = [](const Expr& value) {
    return value->op == Op::PointCount || (value->op == Op::Constant && value->integer >= 0);
  };
  const auto rises = [&](const Stmt& update) {
    return update.update == UpdateOp::Add && update.var == nullptr && isConstant(update.value, 1);
  };
  bool tested =
      count->type.isInteger() && count->type.kind >= TypeKind::Int && writers.all(count, isCount, rises);
  const Rewriter withoutTests = [&](const Expr& expr) {
    const bool compares = expr->op == Op::Equal || expr->op == Op::NotEqual || expr->op == Op::Greater;
    const bool test = compares ? isConstant(expr->operands[1], 0)
                               : expr->op == Op::Convert && expr->type.kind == TypeKind::Bool;
    return test && isUseOf(expr->operands[0], count) ? boolean(true) : nullptr;
  };
  for (const Function& function : module.functions)
    walk(function.body, [&](const Stmt& stmt) {
      for (const Expr& expr : exprsOf(stmt))
        tested = tested && ((expr == stmt.place && expr != stmt.value && isUseOf(expr, count)) ||
                            !mentions(replace(expr, withoutTests), count));
    });
  return tested;
}

/// How many offers succeed depends on their order, and whether any does, does not.
void countsToFlags(const Module& module, Stmt& offer, const Writers& writers) {
  for (Stmt& stmt : offer.body)
    if (stmt.kind == StmtKind::Update && stmt.place->op == Op::Variable &&
        isOnlyTested(module, stmt.place->var, writers))
      stmt = assign(stmt.place, stmt.value, stmt.range);
}

}  // namespace

void respellOffers(Module& module) {
  const Writers writers(module);
  for (Function& function : module.functions)
    walk(function.body, [&](Stmt& loop) {
      if (!loop.parallel) return;
      spellExtremes(loop.body);
      if (!anyStmt(loop.body, isOffer)) return;
      rewrite(loop.body, [&](const Expr& expr) { return asOrder(expr, writers); });
      walk(loop.body, [&](Stmt& stmt) {
        if (isOffer(stmt)) countsToFlags(module, stmt, writers);
      });
    });
}

}  // namespace fal::ir
