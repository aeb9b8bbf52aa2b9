#include "compiler/analysis/shared_lists.h"

#include <llvm/ADT/STLExtras.h>

namespace fal::ir {
namespace {

/// The reduction that the statement is a part of, if it reads its place only to combine it.
std::optional<Reduction> reductionIn(const Stmt& stmt) {
  if (!stmt.place || !stmt.place->type.isScalar()) return std::nullopt;
  const Type& type = stmt.place->type;
  if (stmt.kind == StmtKind::Update) {
    if (!ignoresResult(stmt) || stmt.update == UpdateOp::Claim || stmt.update == UpdateOp::Multiply)
      return std::nullopt;
    if (stmt.update == UpdateOp::Add && type.kind < TypeKind::Int) return std::nullopt;
    return Reduction{stmt.place, stmt.update};
  }
  if (stmt.value->op == Op::Constant) return Reduction{stmt.place, UpdateOp::Or, false, stmt.value};
  const bool wraps = (type.kind == TypeKind::Int || type.kind == TypeKind::Long) &&
                     stmt.value->op == Op::Convert && stmt.value->operands[0]->type == unsignedOf(type);
  const Expr& value = wraps ? stmt.value->operands[0] : stmt.value;
  const Expr old = convert(value->type, stmt.place);
  // A product could overflow in another order, and `&&` and `||` need not evaluate both sides.
  const bool mayReorder =
      value->op != Op::Multiply && value->op != Op::And && value->op != Op::Or && value->op != Op::Math;
  const std::optional<UpdateOp> op = updateOpOf(value);
  if (!op || !mayReorder || (wraps && op != UpdateOp::Add)) return std::nullopt;
  // With a NaN, the least of two depends on their order.
  const bool commutes = value->op != Op::Subtract && (op == UpdateOp::Add || !type.isFloating());
  if (same(value->operands[0], old) || (commutes && same(value->operands[1], old)))
    return Reduction{stmt.place, *op, wraps};
  return std::nullopt;
}

class Sharer {
 public:
  Sharer(const Stmt& list, const Stmt& loop)
      : list_(list),
        loop_(loop),
        edges_(forEach(Domain::Points, list.var, list.object, list.body, true)),
        effects_(edges_),
        iterationLocals_(declaredIn(loop.body)),
        unsteady_(writtenIn(list.body)) {
    unsteady_.merge(declaredIn(list.body));
    unsteady_.insert({list.var, list.edge, list.weight});
  }

  std::optional<SharedList> run(std::string& whyNot) {
    for (const Access& write : effects_.all()) {
      if (!write.writes() || write.field.var->storage == Storage::Worker || allows(write)) continue;
      whyNot = "what it leaves in '" + write.field.var->name + "' depends on the order of the edges";
      return std::nullopt;
    }
    return shared_;
  }

 private:
  bool allows(const Access& write) {
    const std::vector<Access> accesses = effects_.of(write.field);
    const auto all = [&](const auto& test) { return llvm::all_of(accesses, test); };
    if (!write.place)
      return write.how == How::Union ? all([](const Access& other) { return other.how == How::Union; })
                                     : write.how == How::Append && accesses.size() == 1;
    if (iterationLocals_.count(write.field.var) != 0) return reduces(write, accesses);
    if (all([&](const Access& other) { return isAt(other, use(list_.edge)); })) return true;
    // The edges to one neighbour lie together, and the order of the others is not specified.
    if (all([&](const Access& other) {
          return isAt(other, use(list_.var)) || (!other.writes() && isAt(other, list_.value));
        })) {
      shared_.keepsRuns |= !all(isBlind);
      return true;
    }
    if (write.how == How::Update && write.stmt->sharing == Sharing::Private) return reduces(write, accesses);
    return all([&](const Access& other) {
      if (other.how != write.how) return false;
      const Stmt& stmt = *other.stmt;
      if (write.how == How::Store)
        return stmt.value->op == Op::Constant && same(stmt.value, write.stmt->value);
      return stmt.sharing == Sharing::Shared && (stmt.update != UpdateOp::Add || stmt.var == nullptr);
    });
  }

  bool isAt(const Access& access, const Expr& index) const {
    return access.place && placeRoot(access.place)->op == Op::Element &&
           same(effects_.definitions().resolve(placeRoot(access.place)->operands[0]), index);
  }

  /// Whether it does the same whatever parallel edges did before it.
  static bool isBlind(const Access& access) {
    return access.how == How::Update && (access.stmt->update != UpdateOp::Add || access.stmt->var == nullptr);
  }

  bool reduces(const Access& write, const std::vector<Access>& accesses) {
    const std::optional<Reduction> found = reductionIn(*write.stmt);
    if (!found || mayFail(found->place, {loop_.var})) return false;
    VarSet indexing = unsteady_;
    indexing.erase(write.field.var);
    if (usesAny(found->place, indexing)) return false;
    // An assignment reads its place once; any other read would see a partial result.
    ptrdiff_t spareReads = 0;
    for (const Access& access : accesses) {
      const std::optional<Reduction> other = reductionIn(*access.stmt);
      if (!other || !access.place || !same(access.place, found->place) || !same(other->place, found->place) ||
          other->op != found->op || other->wraps != found->wraps || !other->flag != !found->flag ||
          (found->flag && !same(other->flag, found->flag)))
        return false;
      spareReads += !access.writes() ? 1 : access.how == How::Store && !found->flag ? -1 : 0;
    }
    if (spareReads != 0) return false;
    std::vector<Reduction>& known = shared_.reductions;
    if (llvm::none_of(known, [&](const Reduction& other) { return same(other.place, found->place); }))
      known.push_back(*found);
    return true;
  }

  const Stmt& list_;
  const Stmt& loop_;
  /// The list as if it were a parallel loop, for which the iteration's locals are outside things.
  const Stmt edges_;
  const Effects effects_;
  const VarSet iterationLocals_;
  VarSet unsteady_;
  SharedList shared_;
};

}  // namespace

Expr Reduction::merged(const Expr& a, const Expr& b, SourceRange range) const {
  return wraps ? wrappingSum(a, b) : combined(op, a, b, range);
}

std::optional<SharedList> sharedList(const Stmt& list, const Stmt& loop, std::string& whyNot) {
  if (escapes(list) || jumpsOut(list.body, StmtKind::Break)) {
    whyNot = "it may end early";
    return std::nullopt;
  }
  return Sharer(list, loop).run(whyNot);
}

}  // namespace fal::ir
