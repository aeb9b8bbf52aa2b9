
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/effects.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// The one statement of a neighbour loop, beside declarations, with its value resolved; or nothing.
std::optional<Stmt> soleStatement(const Stmt& inner, const Effects& effects) {
  const auto acts = [](const Stmt& stmt) { return stmt.kind != StmtKind::Declare; };
  if (inner.direction == Direction::Both || llvm::count_if(inner.body, acts) != 1) return std::nullopt;
  Stmt sole = *llvm::find_if(inner.body, acts);
  if (!sole.place || sole.var != nullptr) return std::nullopt;
  sole.value = effects.definitions().resolve(sole.value);
  const VarSet declared = declaredIn(inner.body);
  return usesAny(sole.value, declared) || usesAny(sole.place, declared) ? std::nullopt : std::optional(sole);
}

class SumPuller {
 public:
  SumPuller(Module& module, Stmt loop)
      : module_(module), original_(loop), loop_(std::move(loop)), effects_(original_) {}

  void run(Block& out) {
    if (!jumpsOut(loop_.body, StmtKind::Continue)) search(loop_.body, false);
    loop_.body.insert(loop_.body.begin(), clearing_.begin(), clearing_.end());
    append(out, std::move(before_));
    out.push_back(std::move(loop_));
    append(out, std::move(after_));
  }

 private:
  void search(Block& block, bool guarded) {
    for (Stmt& stmt : block) {
      if (stmt.kind == StmtKind::If && passesMany(stmt.value)) {
        search(stmt.body, true);
        search(stmt.other, true);
      }
      if (!isNeighbourLoopOf(stmt, loop_) || stmt.object != loop_.object) continue;
      const std::optional<Stmt> sole = soleStatement(stmt, effects_);
      if (!sole) continue;
      if (isPushedSum(*sole, stmt))
        pull(stmt, *sole, guarded);
      else if (!guarded)
        hoistPulledTerm(stmt, *sole);
    }
  }

  /// A filter on the points' fields may leave few of them, which is a frontier's case. But a floating value
  /// that spreads along the edges is soon zero at few.
  bool passesMany(const Expr& condition) const {
    const std::vector<Expr> terms = conjunctsOf(effects_.definitions().resolve(condition));
    return llvm::all_of(terms, [&](const Expr& term) {
      if (term->op != Op::Greater && term->op != Op::NotEqual) return !readsElements(term);
      const Expr& value = term->operands[0];
      return !readsElements(term) || (value->op == Op::Element && value->type.isFloating() &&
                                      isConstant(term->operands[1], 0) && !effects_.writes(fieldOf(value)));
    });
  }

  bool isPushedSum(const Stmt& sole, const Stmt& inner) const {
    return sole.kind == StmtKind::Update && sole.update == UpdateOp::Add && sole.place->op == Op::Element &&
           isUseOf(sole.place->operands[0], inner.var) && effects_.of(fieldOf(sole.place)).size() == 1;
  }

  Var* newShare(const Type& type) {
    return auxiliary(module_, before_, "share", containerOf(TypeKind::PointProperty, type, loop_.object));
  }

  /// `x[t] += term` becomes `share[p] = term`, and a second loop sums the shares.
  void pull(Stmt& inner, const Stmt& sum, bool guarded) {
    const VarSet perEdge = {inner.var, inner.edge, inner.weight};
    const auto isHoistable = [&](const Expr& expr) {
      return !usesAny(expr, perEdge) && expr->type.isScalar();
    };
    // A point that a guard turns down adds a share of zero, which suits only a term that is all share.
    if (!isHoistable(sum.value) && (guarded || !canSplit(sum.value, perEdge))) return;

    Var* target = module_.newVar(inner.var->name, TypeKind::Point);
    Stmt gather = neighbourLoop(module_, inner.object, reversed(inner.direction), use(target),
                                module_.newVar(loop_.var->name, TypeKind::Point), inner.range);
    const std::map<const Var*, Var*> roles = {
        {inner.var, target}, {inner.edge, gather.edge}, {inner.weight, gather.weight}};
    Block sharing;
    const Expr term = replace(sum.value, [&](const Expr& part) -> Expr {
      if (roles.count(part->var) != 0) return use(roles.at(part->var), part->range);
      if (!isHoistable(part) || (part != sum.value && part->op == Op::Constant)) return nullptr;
      Var* share = newShare(part->type);
      clearing_.push_back(assign(element(share, use(loop_.var)), zero(part->type)));
      sharing.push_back(assign(element(share, use(loop_.var)), part, sum.range));
      return element(share, use(gather.var));
    });

    Block body;
    const Expr total = named(module_, body, "total", zero(sum.value->type));
    gather.body = {assign(total, combined(UpdateOp::Add, total, term, sum.range))};
    body.push_back(std::move(gather));
    body.push_back(update(UpdateOp::Add, element(sum.place->var, use(target)), total, sum.range));
    after_.push_back(forEach(Domain::Points, target, loop_.object, std::move(body), true, loop_.range));
    after_.back().remarks.emplace_back(
        "pulled: each point sums what its neighbours would add to it, without atomics");
    loop_.remarks.emplace_back("hoisted: what a point adds to its neighbours is computed once");
    inner = ifThen(hasNeighbours(inner.direction, inner.value), std::move(sharing));
  }

  /// Whether the parts that depend on the source alone are always evaluated, and the rest can wait for the
  /// end of the loop.
  bool canSplit(const Expr& term, const VarSet& perEdge) const {
    if (!usesAny(term, perEdge)) return term->type.isScalar();
    const bool conditional = term->op == Op::Select || term->op == Op::And || term->op == Op::Or;
    const bool changes = term->var != nullptr && perEdge.count(term->var) == 0 &&
                         (effects_.isLocal(term->var) || effects_.writes({term->var, {}}));
    return !conditional && !changes &&
           llvm::all_of(term->operands, [&](const Expr& operand) { return canSplit(operand, perEdge); });
  }

  /// In `sum += term` over neighbours, a term of the neighbour alone is computed once for each point.
  void hoistPulledTerm(Stmt& inner, Stmt sum) {
    const bool local =
        sum.kind == StmtKind::Assign && sum.value->op == Op::Add && same(sum.value->operands[0], sum.place);
    if (!local && (sum.kind != StmtKind::Update || sum.update != UpdateOp::Add)) return;
    const Expr term = local ? sum.value->operands[1] : sum.value;
    const bool ofNeighbour = usesOnly(term, [&](const Var* var) {
      return var == inner.var || (!effects_.isLocal(var) && !effects_.writes({const_cast<Var*>(var), {}}));
    });
    if (!ofNeighbour || !readsElements(term) || term->op == Op::Element) return;

    Var* share = newShare(term->type);
    Var* source = module_.newVar(inner.var->name, TypeKind::Point);
    const Expr value = makeExpr(Op::Select, term->type,
                                {hasNeighbours(reversed(inner.direction), use(source)),
                                 substitute(term, use(inner.var), use(source)), zero(term->type)});
    before_.push_back(forEach(Domain::Points, source, loop_.object,
                              {assign(element(share, use(source)), value)}, true, loop_.range));
    before_.back().remarks.emplace_back("hoisted: what a point's neighbours sum of it is computed once");
    const Expr shared = element(share, use(inner.var));
    sum.value = local ? withOperands(sum.value, {sum.place, shared}) : shared;
    inner.body = {std::move(sum)};
  }

  /// Hoisted code keeps this guard, so that it fails only where the loop would have.
  Expr hasNeighbours(Direction direction, const Expr& point) const {
    return binary(Op::Greater, degreeOf(loop_.object, direction, point), intConstant(0));
  }

  Module& module_;
  const Stmt original_;
  Stmt loop_;
  Effects effects_;
  Block before_;
  Block clearing_;
  Block after_;
};

}  // namespace

void pullSums(Module& module) {
  // Once is too seldom to pay for the in-edges or for another property.
  expandRepeatedLoops(module, [&](Stmt&& loop, Block& out) { SumPuller(module, std::move(loop)).run(out); });
}

}  // namespace fal::ir
