#include "compiler/analysis/effects.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/ir/dump.h"

namespace fal::ir {
namespace {

How howOf(Action what) {
  if (what == Action::Append) return How::Append;
  return what == Action::Union ? How::Union : How::Rearrange;
}

std::string nameOf(const Field& field) {
  std::string name = field.var->name;
  const Type* type = &field.var->type;
  for (const int64_t number : field.path) {
    while (type->kind != TypeKind::Struct) type = type->element.get();
    name += "." + type->record->fields[number].name;
    type = &type->record->fields[number].type;
  }
  return name;
}

std::string phraseOf(const Access& access) {
  constexpr const char* verbs[] = {"read", "stored", "updated", "added to", "joined", "rearranged"};
  constexpr const char* places[] = {
      "",         " at the loop's own element", " at the out-edge", " at the in-edge", " at the neighbour",
      " anywhere"};
  const std::string by = access.how == How::Update ? " by " + toString(access.stmt->update) : "";
  return verbs[static_cast<int>(access.how)] + by + places[static_cast<int>(access.where)];
}

}  // namespace

bool Field::overlaps(const Field& other) const {
  const auto common = static_cast<ptrdiff_t>(std::min(path.size(), other.path.size()));
  return var == other.var && std::equal(path.begin(), path.begin() + common, other.path.begin());
}

Field fieldOf(const Expr& place) {
  if (place->op != Op::Field && place->op != Op::Index) return {place->var, {}};
  Field field = fieldOf(place->operands[0]);
  if (place->op == Op::Field) field.path.push_back(place->integer);
  return field;
}

bool Access::isInLoopOf(const Var* var) const {
  return llvm::any_of(context, [&](const Enclosure& outer) { return outer.stmt->var == var; });
}

const Stmt* Access::underUpdate(const std::function<bool(const Stmt&)>& test) const {
  for (auto outer = context.rbegin(); outer != context.rend(); ++outer)
    if (outer->stmt->kind == StmtKind::Update && outer->inBody && test(*outer->stmt)) return outer->stmt;
  return nullptr;
}

Effects::Effects(const Stmt& loop)
    : loop_(loop), locals_(declaredIn(loop.body)), written_(writtenIn(loop.body)), definitions_(loop.body) {
  locals_.insert(loop.var);
  collect(loop.body);
  if (loop.domain != Domain::Range) return;
  // A loop may go along a matrix's columns instead of its rows.
  for (const Access& access : accesses_)
    for (const size_t axis : {0, 1, 2})
      if (access.field.var->type.isDense() && !isOwn(access.field)) tryAxis(access.field.var, axis);
}

void Effects::tryAxis(const Var* dense, size_t axis) {
  const auto indexOf = [&](const Access& access) {
    return access.place && axis < access.place->operands.size() ? bareIndex(access.place->operands[axis])
                                                                : nullptr;
  };
  Expr own;
  for (const Access& access : accesses_)
    if (access.field.var == dense && access.writes()) own = indexOf(access);
  // A range that does not begin at 0 gets an offset on its way to the devices.
  const bool shifted = own && own->op == Op::Add && isUniform(own->operands[0]);
  if (!own || !isUseOf(shifted ? own->operands[1] : own, loop_.var)) return;
  const auto atOwn = [&](const Access& access) { return indexOf(access) && same(indexOf(access), own); };
  if (any([&](const Access& access) {
        return access.field.var == dense && access.writes() && !atOwn(access);
      }))
    return;
  for (Access& access : accesses_)
    if (access.field.var == dense) access.where = atOwn(access) ? Where::Own : Where::Anywhere;
}

Expr Effects::bareIndex(const Expr& index) const {
  const auto keepsValue = [](const Expr& expr) {
    return expr->op == Op::PointAt || expr->op == Op::EdgeAt ||
           (expr->op == Op::Convert && expr->type.kind >= TypeKind::Int && !expr->type.isFloating());
  };
  Expr at = definitions_.resolve(index);
  while (keepsValue(at)) at = at->operands[0];
  return at;
}

void Effects::collect(const Block& block) {
  for (const Stmt& stmt : block) {
    for (const Expr& expr : exprsOf(stmt))
      if (expr != stmt.place || expr == stmt.value) read(expr, stmt);
    if (isAction(stmt, Action::Accumulate)) touch(stmt.arguments[0], How::Store, stmt);
    if (stmt.place) touch(stmt.place, stmt.kind == StmtKind::Update ? How::Update : How::Store, stmt);
    for (Var* object : objectsChangedBy(stmt))
      if (!isLocal(object))
        accesses_.push_back({{object, {}}, Where::Whole, howOf(stmt.action), nullptr, &stmt, context_});
    if (stmt.kind == StmtKind::Update && stmt.update != UpdateOp::Add && stmt.var != nullptr)
      results_[stmt.var] = &stmt;
    for (const bool inBody : {true, false}) {
      const size_t depth = context_.size();
      if (stmt.kind == StmtKind::If)
        for (const Expr& term : conjunctsOf(definitions_.resolve(inBody ? stmt.value : negation(stmt.value))))
          if (const auto result = results_.find(term->var); result != results_.end())
            context_.push_back({result->second, true});
      context_.push_back({&stmt, inBody});
      collect(inBody ? stmt.body : stmt.other);
      context_.resize(depth);
    }
  }
}

void Effects::read(const Expr& expr, const Stmt& stmt) {
  const Op root = placeRoot(expr)->op;
  if (root == Op::Variable || root == Op::Element || root == Op::Item) {
    touch(expr, How::Read, stmt);
    return;
  }
  // No parallel loop changes a graph or a shape.
  if (expr->var != nullptr && expr->var->type.kind != TypeKind::Graph && expr->op != Op::Extent &&
      !isLocal(expr->var))
    accesses_.push_back({{expr->var, {}},
                         expr->op == Op::Size ? Where::Whole : Where::Anywhere,
                         How::Read,
                         nullptr,
                         &stmt,
                         context_});
  for (const Expr& operand : expr->operands) read(operand, stmt);
}

void Effects::touch(const Expr& place, How how, const Stmt& stmt) {
  Expr part = place;
  for (; part->op == Op::Field || part->op == Op::Index; part = part->operands[0])
    if (part->op == Op::Index) read(part->operands[1], stmt);
  for (const Expr& index : part->operands) read(index, stmt);
  if (!isLocal(part->var)) accesses_.push_back({fieldOf(place), whereIs(place), how, place, &stmt, context_});
}

Where Effects::whereIs(const Expr& place) const {
  // The index nearest the root decides.
  Expr at = placeRoot(place)->operands.empty() ? nullptr : placeRoot(place)->operands[0];
  if (!at)
    for (Expr part = place; part->op != Op::Variable; part = part->operands[0])
      if (part->op == Op::Index) at = part->operands[1];
  if (!at) return Where::Whole;

  at = bareIndex(at);
  if (isUseOf(at, loop_.var)) return Where::Own;
  for (const auto& [outer, inBody] : context_) {
    if (!isNeighbourLoop(*outer) || loop_.domain != Domain::Points ||
        !isUseOf(bareIndex(outer->value), loop_.var))
      continue;
    if (isUseOf(at, outer->var) && isNeighbourLoopOf(*outer, loop_)) return Where::Neighbour;
    if (isUseOf(at, outer->edge) && outer->direction != Direction::Both)
      return outer->direction == Direction::Out ? Where::OutEdge : Where::InEdge;
  }
  return Where::Anywhere;
}

std::vector<Access> Effects::of(const Field& field) const {
  std::vector<Access> found;
  std::copy_if(accesses_.begin(), accesses_.end(), std::back_inserter(found),
               [&](const Access& access) { return access.field.overlaps(field); });
  return found;
}

bool Effects::any(const std::function<bool(const Access&)>& test) const {
  return llvm::any_of(accesses_, test);
}

bool Effects::reads(const Field& field) const {
  return any([&](const Access& access) { return !access.writes() && access.field.overlaps(field); });
}

bool Effects::writes(const Field& field) const {
  return any([&](const Access& access) { return access.writes() && access.field.overlaps(field); });
}

bool Effects::isOwn(const Field& field) const {
  const auto onlyAt = [&](Where where) {
    return !any([&](const Access& access) {
      return access.writes() && access.field.overlaps(field) && access.where != where;
    });
  };
  return onlyAt(Where::Own) || onlyAt(Where::OutEdge) || onlyAt(Where::InEdge);
}

bool Effects::isUniform(const Expr& expr) const {
  return usesOnly(definitions_.resolve(expr),
                  [&](const Var* var) { return !isLocal(var) && written_.count(var) == 0; });
}

std::vector<std::string> Effects::describe() const {
  std::vector<std::pair<std::string, std::vector<std::string>>> rows;
  for (const Access& access : accesses_) {
    const std::string name = nameOf(access.field);
    auto row = llvm::find_if(rows, [&](const auto& entry) { return entry.first == name; });
    if (row == rows.end()) row = rows.insert(row, {name, {}});
    const std::string phrase = phraseOf(access);
    if (!llvm::is_contained(row->second, phrase)) row->second.push_back(phrase);
  }
  std::vector<std::string> lines;
  for (const auto& [name, phrases] : rows) {
    std::string line = name + ":";
    for (const std::string& phrase : phrases) line += (&phrase == &phrases.front() ? " " : ", ") + phrase;
    lines.push_back(line);
  }
  return lines;
}

bool sameElement(const Expr& a, const Expr& b) {
  const Expr& first = placeRoot(a);
  const Expr& second = placeRoot(b);
  if (first->op != second->op) return false;
  return std::equal(first->operands.begin(), first->operands.end(), second->operands.begin(),
                    second->operands.end(), same);
}

bool isNeighbourLoopOf(const Stmt& stmt, const Stmt& loop) {
  return isNeighbourLoop(stmt) && loop.domain == Domain::Points && isUseOf(stmt.value, loop.var);
}

bool hasEffect(const Stmt& stmt, const Effects& effects) {
  const VarSet written = writtenIn(stmt);
  return llvm::any_of(written, [&](const Var* var) { return !effects.isLocal(var); }) ||
         anyStmt(stmt, [](const Stmt& inner) {
           return isAction(inner, Action::Fail) || isAction(inner, Action::Print);
         });
}

bool writesOuterLocal(const Block& block, const Effects& effects) {
  const VarSet inside = declaredIn(block);
  return llvm::any_of(writtenIn(block),
                      [&](const Var* var) { return effects.isLocal(var) && inside.count(var) == 0; });
}

std::vector<Expr> guardsOf(const Block& block, const Effects& effects) {
  const Stmt* only = nullptr;
  for (const Stmt& stmt : block) {
    if (!hasEffect(stmt, effects)) continue;
    if (only != nullptr) return {};
    only = &stmt;
  }
  if (only == nullptr || !isPlainIf(*only)) return {};
  std::vector<Expr> guards = conjunctsOf(effects.definitions().resolve(only->value));
  for (Expr& guard : guardsOf(only->body, effects)) guards.push_back(std::move(guard));
  return guards;
}

}  // namespace fal::ir
