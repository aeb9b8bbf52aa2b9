#include "compiler/analysis/rules.h"
#include "compiler/passes/build.h"
#include "compiler/passes/log.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

class Deferral {
 public:
  Deferral(Module& module, const Stmt& loop) : module_(module), loop_(loop), effects_(loop) {}

  void run(Block& out) {
    for (const Access& write : effects_.all()) {
      if (write.how != How::Store && write.how != How::Update) continue;
      if (const Stmt* key = keyUpdateOf(write, effects_))
        deferCompanion(write, *key);
      else if (!write.atOwn() && leadingStore(write.field, effects_) != nullptr)
        deferUntilStored(write);
    }
    Stmt loop = loop_;
    loop.body = rebuilt(loop_.body);
    append(out, std::move(before_));
    out.push_back(std::move(loop));
    append(out, std::move(after_));
  }

 private:
  void deferCompanion(const Access& store, const Stmt& key) {
    const bool isRead = effects_.reads(store.field);
    if (!isRead && storesOneValue(store.field, effects_)) return;
    if (isRead) keepStartOf(placeRoot(key.place)->var);
    Var*& offer = offers_[&key];
    if (offer == nullptr) offer = module_.newVar("offer", key.value->type, key.range);

    // Successful updates of one element all differ, so only the last one's entry matches.
    Log log(module_, store.field.var->name + "_log");
    const Expr won = binary(Op::Equal, log.recordPlace(key.place), log.record(use(offer)));
    Stmt commit = assign(log.recordPlace(store.place), log.record(store.stmt->value), store.range());
    replacements_[store.stmt] = log.close({ifThen(won, {std::move(commit)})}, store.range(), before_, after_);
  }

  void deferUntilStored(const Access& write) {
    Stmt stmt = *write.stmt;
    Var* property = write.field.var;
    if (write.how == How::Store || write.place->op != Op::Element || !stmt.body.empty()) {
      Log log(module_, property->name + "_log");
      stmt.place = log.recordPlace(stmt.place);
      stmt.value = log.record(stmt.value);
      replacements_[write.stmt] = log.close({stmt}, write.range(), before_, after_);
      return;
    }
    Var*& incoming = incoming_[property];
    if (incoming == nullptr) {
      const Expr nothing = identityOf(stmt.update, write.place->type);
      incoming = auxiliary(module_, before_, property->name + "_incoming", property->type, nothing);
      after_.push_back(overElements(property, [&](const Expr& at) {
        const Expr arrived = element(incoming, at);
        return Block{ifThen(
            binary(Op::NotEqual, arrived, nothing),
            {update(stmt.update, element(property, at), arrived, stmt.range), assign(arrived, nothing)})};
      }));
    }
    stmt.place = element(incoming, write.place->operands[0], write.place->range);
    replacements_[write.stmt] = {stmt};
  }

  /// Makes the loop read a key as it was at the start.
  void keepStartOf(Var* key) {
    if (atStart_.count(key) != 0 || !effects_.reads({key, {}})) return;
    if (!key->type.isObject()) {
      atStart_[key] = named(module_, before_, key->name + "_at_start", use(key))->var;
    } else if (key->type.isProperty()) {
      Var* copy = atStart_[key] = auxiliary(module_, before_, key->name + "_at_start", key->type);
      before_.push_back(overElements(
          key, [&](const Expr& at) { return Block{assign(element(copy, at), element(key, at))}; }));
    }
  }

  Stmt overElements(const Var* property, const std::function<Block(const Expr&)>& body) {
    Var* graph = property->type.graph;
    if (property->type.isPointProperty()) {
      Var* point = module_.newVar("p", TypeKind::Point);
      return forEach(Domain::Points, point, graph, body(use(point)), true, loop_.range);
    }
    Var* index = module_.newVar("i", TypeKind::Long);
    return rangeLoop(index, query(Op::EdgeCount, TypeKind::Long, graph),
                     body(query(Op::EdgeAt, TypeKind::Edge, graph, {use(index)}, loop_.range)), true,
                     loop_.range);
  }

  Expr readAtStart(const Expr& expr) const {
    return rewrite(expr, [&](const Expr& part) -> Expr {
      const auto found = atStart_.find(part->var);
      return found != atStart_.end() ? query(part->op, part->type, found->second, part->operands, part->range)
                                     : nullptr;
    });
  }

  Block rebuilt(const Block& block) const {
    Block out;
    for (const Stmt& original : block) {
      const auto replacement = replacements_.find(&original);
      for (Stmt stmt : replacement != replacements_.end() ? replacement->second : Block{original}) {
        if (stmt.value) stmt.value = readAtStart(stmt.value);
        for (Expr& argument : stmt.arguments) argument = readAtStart(argument);
        if (const auto offer = offers_.find(&original); offer != offers_.end()) {
          out.push_back(declare(offer->second, stmt.value));
          stmt.value = use(offer->second);
        }
        if (replacement == replacements_.end()) {
          stmt.body = rebuilt(original.body);
          stmt.other = rebuilt(original.other);
        }
        out.push_back(std::move(stmt));
      }
    }
    return out;
  }

  Module& module_;
  const Stmt& loop_;
  Effects effects_;
  Block before_;
  Block after_;
  std::map<const Stmt*, Block> replacements_;
  std::map<const Stmt*, Var*> offers_;
  std::map<const Var*, Var*> incoming_;
  std::map<const Var*, Var*> atStart_;
};

}  // namespace

void deferWrites(Module& module) {
  expandParallelLoops(module, [&](Stmt&& loop, Block& out) { Deferral(module, loop).run(out); });
}

}  // namespace fal::ir
