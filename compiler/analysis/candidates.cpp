#include "compiler/analysis/candidates.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

class RuleFinder {
 public:
  RuleFinder(const Stmt& loop, const Effects& effects)
      : loop_(loop), effects_(effects), written_(writtenIn(loop.body)) {
    for (const Expr& guard : guardsOf(loop.body, effects))
      if (const Expr safe = withoutChecks(guard, {loop.var}); safe && isAboutThePoint(safe))
        filters_.push_back(safe);
  }

  std::optional<CandidateRule> byLevel(const VarSet& varying) const {
    for (const Expr& filter : filters_) {
      if (filter->op != Op::Equal || !filter->operands[0]->type.isInteger()) continue;
      for (const size_t side : {0, 1}) {
        const Expr& key = filter->operands[side];
        const Expr& level = filter->operands[1 - side];
        const Expr& field =
            key->op == Op::Convert && key->type.kind > key->operands[0]->type.kind ? key->operands[0] : key;
        if (placeRoot(field)->op != Op::Element || mentions(level, loop_.var) || !usesAny(level, varying))
          continue;
        CandidateRule rule{{FrontierKind::Level, filter, key, UpdateOp::Min, level}, {}, {}, {}};
        rule.frontier.steadyKeys = !usesAny(key, varying);
        if (rule.frontier.steadyKeys)
          rule.rescanned.insert(fieldOf(field).var);
        else
          rule.watched.push_back(fieldOf(field));
        return rule;
      }
    }
    return std::nullopt;
  }

  std::optional<CandidateRule> byIdempotence() const {
    if (anyStmt(loop_.body, [&](const Stmt& stmt) { return tellsOfSuccess(stmt); })) return std::nullopt;
    CandidateRule rule{
        {FrontierKind::Idempotent, allOf(filters_), nullptr, UpdateOp::Min, nullptr}, {}, {}, {}};
    for (const Access& access : effects_.all()) {
      // What follows an update's success does not happen again while the update fails.
      if (access.underUpdate(
              [&](const Stmt& update) { return !effects_.isLocal(placeRoot(update.place)->var); }) != nullptr)
        continue;
      const Stmt& stmt = *access.stmt;
      if (access.writes()) {
        if (access.how != How::Update || (!isIdempotent(stmt.update) && !claimsForGood(stmt)))
          return std::nullopt;
        rule.targets.emplace_back(access.field, &stmt);
      } else if (!onlyGuardsClaim(access) && !note(access, rule)) {
        return std::nullopt;
      }
    }
    return rule;
  }

  std::optional<CandidateRule> byFilter() const {
    const Expr filter = allOf(filters_);
    if (!readsElements(filter)) return std::nullopt;
    CandidateRule rule{{FrontierKind::Filter, filter, nullptr, UpdateOp::Min, nullptr}, {}, {}, {}};
    const Stmt probe = forEach(Domain::Points, loop_.var, loop_.object, {ifThen(filter, {})}, true);
    const Effects reads(probe);
    for (const Access& access : reads.all()) note(access, rule);
    return rule;
  }

  std::optional<CandidateRule> bySettling() const {
    if (anyStmt(loop_.body, isLoop)) return std::nullopt;
    CandidateRule rule{{FrontierKind::Settled, boolean(true), nullptr, UpdateOp::Min, nullptr}, {}, {}, {}};
    for (const Access& access : effects_.all()) {
      // A point that writes a scalar or adds to a collection stays a candidate, so not all may do that.
      if (access.writes() && access.where == Where::Whole && access.how != How::Union) {
        if (access.context.empty()) return std::nullopt;
        continue;
      }
      if (access.writes() && (access.where != Where::Own || !access.field.var->type.isPointProperty()))
        return std::nullopt;
      if (!note(access, rule)) return std::nullopt;
    }
    return rule;
  }

 private:
  /// Whether the rest of the iteration can tell that this update succeeded, so that a second run would
  /// differ.
  bool tellsOfSuccess(const Stmt& update) const {
    if (update.kind != StmtKind::Update || effects_.isLocal(placeRoot(update.place)->var)) return false;
    return update.var != nullptr || !update.other.empty() || escapes(update) ||
           writesOuterLocal(update.body, effects_);
  }

  /// Whether it is a claim after which its place surely holds another value than it asks for.
  bool claimsForGood(const Stmt& stmt) const {
    if (stmt.kind != StmtKind::Update || stmt.update != UpdateOp::Claim ||
        stmt.arguments[0]->op != Op::Constant)
      return false;
    const Expr& expected = stmt.arguments[0];
    if (isUseOf(stmt.value, loop_.var)) return same(expected, zero(expected->type));
    return stmt.value->op == Op::Constant && !expected->type.isFloating() && !same(stmt.value, expected);
  }

  /// Whether the read is the test that a claim keeps before it, which fails whenever the claim would.
  bool onlyGuardsClaim(const Access& read) const {
    const Stmt& branch = *read.stmt;
    if (!isPlainIf(branch) || branch.body.size() != 1 || !claimsForGood(branch.body[0])) return false;
    const Stmt& claim = branch.body[0];
    const std::vector<Expr> terms = conjunctsOf(branch.value);
    return read.place && same(read.place, claim.place) && llvm::all_of(terms, [&](const Expr& term) {
             const std::optional<Comparison> test = comparisonWith(term, claim.place);
             return test ? test->op == Op::Equal && same(test->other, claim.arguments[0])
                         : !anyExpr(term, [&](const Expr& part) { return same(part, claim.place); });
           });
  }

  bool isAboutThePoint(const Expr& filter) const {
    return usesOnly(filter, [&](const Var* var) {
      if (var == loop_.var || var->type.kind == TypeKind::Graph || var->type.isPointProperty()) return true;
      return !var->type.isObject() && !effects_.isLocal(var) && written_.count(var) == 0;
    });
  }

  /// Makes the rule follow changes to what an access sees. Gives false if the loop itself changes it
  /// elsewhere.
  bool note(const Access& access, CandidateRule& rule) const {
    if (access.where == Where::Own && access.field.var->type.isPointProperty()) {
      rule.watched.push_back(access.field);
      return true;
    }
    rule.rescanned.insert(access.field.var);
    return written_.count(access.field.var) == 0;
  }

  const Stmt& loop_;
  const Effects& effects_;
  VarSet written_;
  std::vector<Expr> filters_;
};

}  // namespace

bool keepsFailing(const Stmt& update, const Stmt& write) {
  return write.kind == StmtKind::Update && write.update == update.update &&
         (write.update != UpdateOp::Claim || same(write.arguments[0], update.arguments[0]));
}

std::vector<CandidateRule> candidateRules(const Stmt& loop, const Effects& effects, const VarSet& varying) {
  const RuleFinder finder(loop, effects);
  std::vector<CandidateRule> rules;
  for (const std::optional<CandidateRule>& rule :
       {finder.byLevel(varying), finder.byIdempotence(), finder.byFilter(), finder.bySettling()})
    if (rule) rules.push_back(*rule);
  return rules;
}

}  // namespace fal::ir
