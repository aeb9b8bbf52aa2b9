#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/rules.h"
#include "compiler/ir/dump.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// Follows the values of one field through a loop's locals.
class Dependence {
 public:
  Dependence(const Stmt& loop, const Effects& effects, const Field& field, bool ownReadsAreSafe)
      : effects_(effects) {
    for (const Access& access : effects.of(field))
      if (!access.writes() && access.place && !(ownReadsAreSafe && access.atOwn()))
        reads_.insert(access.place.get());
    while (spread(loop.body, nullptr)) {
    }
  }

  /// A read of the field that decides whether the store happens; or null.
  Expr controlOf(const Stmt& store) const {
    const auto found = control_.find(&store);
    return found != control_.end() ? found->second : nullptr;
  }

  /// One that the value comes from; or null.
  Expr sourceOf(const Expr& expr) const {
    Expr source;
    visit(expr, [&](const Expr& part) {
      if (reads_.count(part.get()) != 0) source = part;
      if (const auto found = locals_.find(part->var); !source && found != locals_.end())
        source = found->second;
    });
    return source;
  }

 private:
  /// Gives whether it learnt anything. `control` is a read that decides whether the block runs.
  bool spread(const Block& block, Expr control) {
    bool learnt = false;
    for (const Stmt& stmt : block) {
      if (control) control_[&stmt] = control;
      Expr source = control;
      for (const Expr& expr : exprsOf(stmt))
        if (Expr read = sourceOf(expr)) source = read;
      std::vector<Var*> targets = objectsChangedBy(stmt);
      targets.push_back(stmt.place ? placeRoot(stmt.place)->var : nullptr);
      targets.push_back(stmt.var);
      for (const Var* target : targets)
        if (source && effects_.isLocal(target)) learnt = locals_.emplace(target, source).second || learnt;
      learnt = spread(stmt.body, source) || learnt;
      learnt = spread(stmt.other, source) || learnt;
      if (source && !isLoop(stmt) && escapes(stmt)) control = source;
    }
    return learnt;
  }

  const Effects& effects_;
  std::set<const ExprNode*> reads_;
  std::map<const Var*, Expr> locals_;
  std::map<const Stmt*, Expr> control_;
};

std::string manner(const Access& write) {
  return write.how == How::Store                 ? "a plain store"
         : write.stmt->update == UpdateOp::Claim ? "a claim"
                                                 : "'" + toString(write.stmt->update) + "'";
}

bool isClaim(const Access& write) {
  return write.how == How::Update && write.stmt->update == UpdateOp::Claim;
}

/// `n += 0.5` on an integer rounds each time, so the order of the terms would matter.
bool addsFraction(const Stmt& store) {
  if (store.value->op != Op::Convert || !store.place->type.isInteger()) return false;
  const Expr& sum = store.value->operands[0];
  return sum->type.isFloating() && (sum->op == Op::Add || sum->op == Op::Subtract);
}

/// Whether a branch around an update asks if its value beats the place's, which is to ask for its result.
bool isUnderOwnTest(const Access& write) {
  for (const auto& [outer, inBody] : write.context) {
    if (outer->kind != StmtKind::If || !inBody || write.how != How::Update) continue;
    for (const Expr& term : conjunctsOf(outer->value))
      if (const auto test = comparisonWith(term, write.place); test && same(test->other, write.stmt->value))
        return isOffer(*write.stmt);
  }
  return false;
}

class RaceChecker {
 public:
  RaceChecker(const Stmt& loop, const Sources& sources, Diagnostics& diagnostics)
      : loop_(loop), effects_(loop), sources_(sources), diagnostics_(diagnostics) {}

  void run() {
    VarSet reported;
    for (const Access& write : effects_.all()) {
      if (reported.count(write.field.var) != 0) continue;
      if (write.how == How::Rearrange) {
        diagnostics_.report(Diag::SharedRearranged, write.range(), {write.field.var->name})
            .note(Diag::SharedRearrangedAdvice, {}, {write.field.var->name});
      }
      if (!isContested(write)) continue;
      if (reportMixedWrites(write) || reportRacyStore(write) || reportTestedLateUpdate(write) ||
          reportSharedTemporary(write))
        reported.insert(write.field.var);
    }
  }

 private:
  /// As the user wrote it.
  std::string textOf(const Expr& place) const {
    const std::string_view text = place->range.file != 0 ? sources_.text(place->range) : "";
    return text.empty() || text.find('\n') != std::string_view::npos ? asWritten(place) : std::string(text);
  }

  bool isContested(const Access& write) const {
    return (write.how == How::Store || write.how == How::Update) && !effects_.isOwn(write.field) &&
           !storesOneValue(write.field, effects_);
  }

  /// Whether others may claim the element after, or instead of, the one winner.
  static bool spoilsClaim(const Access& claim, const Access& store) {
    return isClaim(claim) && store.how == How::Store &&
           (!isClaimed(store) || same(claim.stmt->arguments[0], store.stmt->value));
  }

  /// Whether the rules say what happens if both reach one element. It is asked both ways round.
  static bool isCovered(const Access& a, const Access& b) {
    if (isClaim(b)) return isClaim(a) || isClaimed(a);
    return manner(a) == manner(b) || (isClaimed(a) && isClaimed(b)) ||
           (a.how == How::Store && a.atOwn() && !isClaimed(a));
  }

  bool reportMixedWrites(const Access& write) {
    for (const Access& earlier : effects_.all()) {
      if (&earlier == &write) break;
      if (!earlier.field.overlaps(write.field) || !isContested(earlier)) continue;
      if (spoilsClaim(earlier, write) || spoilsClaim(write, earlier)) {
        const Access& claim = isClaim(write) ? write : earlier;
        const Access& store = isClaim(write) ? earlier : write;
        diagnostics_.report(Diag::ClaimSpoilt, store.range(), {textOf(store.place)})
            .note(Diag::ClaimedHere, claim.range(), {textOf(claim.place)})
            .note(Diag::ClaimSpoiltAdvice, {});
        return true;
      }
      if (isCovered(earlier, write) || isCovered(write, earlier)) continue;
      // A racy store is the likelier mistake, and has the better advice.
      if (reportRacyStore(earlier) || reportRacyStore(write)) return true;
      diagnostics_
          .report(Diag::MixedWrites, write.range(), {textOf(write.place), manner(write), manner(earlier)})
          .note(Diag::OtherWrite, earlier.range(), {textOf(earlier.place), manner(earlier)})
          .note(Diag::MixedWritesAdvice, {});
      return true;
    }
    return false;
  }

  bool reportRacyStore(const Access& store) {
    if (store.how != How::Store || isClaimed(store) || keyUpdateOf(store, effects_) != nullptr) return false;
    const Dependence dependence(loop_, effects_, store.field, leadingStore(store.field, effects_) != nullptr);
    const Expr source = dependence.sourceOf(store.stmt->value);
    const Expr read = source ? source : dependence.controlOf(*store.stmt);
    if (!read) return false;
    const std::string place = textOf(store.place);
    Diag advice = store.where == Where::Whole ? Diag::RacyScalarAdvice : Diag::RacyValueAdvice;
    if (!source)
      advice = Diag::RacyTestAdvice;
    else if (addsFraction(*store.stmt))
      advice = Diag::RacyFractionAdvice;
    diagnostics_
        .report(Diag::RacyStore, store.range(),
                {place, source ? "the value stored" : "whether this store happens", textOf(read)})
        .note(Diag::RacyRead, read->range, {textOf(read)})
        .note(advice, {}, {place, toString(store.place->type)});
    return true;
  }

  bool reportTestedLateUpdate(const Access& write) {
    const Stmt& stmt = *write.stmt;
    const auto canWait = [&](const Stmt& inner) {
      return setsFlag(inner) && !effects_.isLocal(inner.place->var);
    };
    const bool tested = stmt.var != nullptr || !llvm::all_of(stmt.body, canWait) || !stmt.other.empty() ||
                        isUnderOwnTest(write);
    const Access* store = leadingStore(write.field, effects_);
    if (write.how != How::Update || write.atOwn() || !tested || store == nullptr) return false;
    diagnostics_.report(Diag::TestedLateUpdate, write.range(), {textOf(write.place)})
        .note(Diag::LeadingStore, store->range(), {textOf(store->place)})
        .note(Diag::TestedLateUpdateAdvice, {}, {textOf(store->place)});
    return true;
  }

  /// The rules allow it, but a variable that is set and then read was surely meant to be the iteration's own.
  bool reportSharedTemporary(const Access& store) {
    if (store.how != How::Store || store.field.var->type.isObject() || store.atOwn() || isClaimed(store) ||
        keyUpdateOf(store, effects_) != nullptr)
      return false;
    for (const Access& read : effects_.all()) {
      const bool follows = &read > &store && read.context.size() >= store.context.size() &&
                           std::equal(store.context.begin(), store.context.end(), read.context.begin());
      if (!follows || read.writes() || !same(read.place, store.place)) continue;
      const std::string& name = store.field.var->name;
      diagnostics_.report(Diag::SharedTemporary, read.range(), {name})
          .note(Diag::StoredHere, store.range(), {textOf(store.place)})
          .note(Diag::SharedTemporaryAdvice, store.field.var->range, {name});
      return true;
    }
    return false;
  }

  const Stmt& loop_;
  Effects effects_;
  const Sources& sources_;
  Diagnostics& diagnostics_;
};

}  // namespace

void checkRaces(const Module& module, const Sources& sources, Diagnostics& diagnostics) {
  for (const Function& function : module.functions)
    walk(function.body, [&](const Stmt& stmt) {
      if (stmt.parallel) RaceChecker(stmt, sources, diagnostics).run();
    });
}

}  // namespace fal::ir
