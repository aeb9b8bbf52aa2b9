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
      if (!access.writes() && access.place && !(ownReadsAreSafe && access.where == Where::Own))
        reads_.insert(access.place.get());
    while (spread(loop.body, nullptr)) {
    }
  }

  /// A read of the field that decides whether, or what, the store writes; or null.
  Expr of(const Access& store) const {
    if (Expr read = sourceOf(store.stmt->value)) return read;
    const auto found = control_.find(store.stmt);
    return found != control_.end() ? found->second : nullptr;
  }

 private:
  Expr sourceOf(const Expr& expr) const {
    Expr source;
    visit(expr, [&](const Expr& part) {
      if (reads_.count(part.get()) != 0) source = part;
      if (const auto found = locals_.find(part->var); !source && found != locals_.end())
        source = found->second;
    });
    return source;
  }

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
  if (write.how == How::Store) return "assigned";
  return write.stmt->update == UpdateOp::Claim ? "claimed"
                                               : "updated by '" + toString(write.stmt->update) + "'";
}

class RaceChecker {
 public:
  RaceChecker(const Stmt& loop, Diagnostics& diagnostics)
      : loop_(loop), effects_(loop), diagnostics_(diagnostics) {}

  void run() {
    VarSet reported;
    for (const Access& write : effects_.all()) {
      if (reported.count(write.field.var) != 0) continue;
      if (write.how == How::Rearrange) {
        diagnostics_.report(Diag::SharedRearranged, write.range(), {write.field.var->name})
            .note(Diag::SharedRearrangedAdvice, {}, {write.field.var->name});
      }
      if (!isContested(write)) continue;
      if (reportMixedWrites(write) || reportRacyStore(write) || reportTestedLateUpdate(write))
        reported.insert(write.field.var);
    }
  }

 private:
  bool isContested(const Access& write) const {
    if (write.how != How::Store && write.how != How::Update) return false;
    if (effects_.isOwn(write.field)) return false;
    // The winner of a claim has the element to itself, but for the field that others still try to claim.
    return !isClaimed(write) || resetsClaim(write);
  }

  bool resetsClaim(const Access& write) const {
    return write.how == How::Store && write.underUpdate([&](const Stmt& update) {
      return update.update == UpdateOp::Claim && same(update.place, write.place) &&
             same(update.arguments[0], write.stmt->value);
    }) != nullptr;
  }

  bool reportMixedWrites(const Access& write) {
    for (const Access& earlier : effects_.all()) {
      if (&earlier == &write) break;
      if (!earlier.field.overlaps(write.field) || !isContested(earlier) || manner(earlier) == manner(write))
        continue;
      const Access& store = write.how == How::Store ? write : earlier;
      const Access& other = write.how == How::Store ? earlier : write;
      if (store.how == How::Store && store.where == Where::Own && other.stmt->update != UpdateOp::Claim)
        continue;
      diagnostics_
          .report(Diag::MixedWrites, write.range(), {toString(write.place), manner(write), manner(earlier)})
          .note(Diag::OtherWrite, earlier.range(), {toString(earlier.place), manner(earlier)})
          .note(Diag::MixedWritesAdvice, {});
      return true;
    }
    return false;
  }

  bool reportRacyStore(const Access& store) {
    if (store.how != How::Store || keyUpdateOf(store, effects_) != nullptr ||
        storesOneValue(store.field, effects_))
      return false;
    const bool led = leadingStore(store.field, effects_) != nullptr;
    const Expr read = Dependence(loop_, effects_, store.field, led).of(store);
    if (!read) return false;
    const std::string place = toString(store.place);
    diagnostics_.report(Diag::RacyStore, store.range(), {place, toString(read)})
        .note(Diag::RacyRead, read->range, {toString(read)})
        .note(Diag::RacyStoreAdvice, {}, {place});
    return true;
  }

  bool reportTestedLateUpdate(const Access& write) {
    const Stmt& stmt = *write.stmt;
    const bool tested = stmt.var != nullptr || !stmt.body.empty() || !stmt.other.empty();
    const Access* store = leadingStore(write.field, effects_);
    if (write.how != How::Update || write.where == Where::Own || !tested || store == nullptr) return false;
    diagnostics_.report(Diag::TestedLateUpdate, write.range(), {toString(store->place)})
        .note(Diag::OtherWrite, store->range(), {toString(store->place), manner(*store)})
        .note(Diag::MixedWritesAdvice, {});
    return true;
  }

  const Stmt& loop_;
  Effects effects_;
  Diagnostics& diagnostics_;
};

}  // namespace

void checkRaces(const Module& module, Diagnostics& diagnostics) {
  for (const Function& function : module.functions)
    walk(function.body, [&](const Stmt& stmt) {
      if (stmt.parallel) RaceChecker(stmt, diagnostics).run();
    });
}

}  // namespace fal::ir
