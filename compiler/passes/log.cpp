#include "compiler/passes/log.h"

namespace fal::ir {

Log::Log(Module& module, const std::string& name)
    : module_(module), record_(module.structs.emplace_back(StructType{name + "_entry", {}})), name_(name) {
  Type type(TypeKind::Struct);
  type.record = &record_;
  written_ = module.newVar("entry", type);
  read_ = module.newVar("entry", type);
  recording_.push_back(declare(written_));
}

Expr Log::record(const Expr& value) {
  for (const auto& [recorded, recalled] : values_)
    if (same(recorded, value)) return recalled;
  const auto number = static_cast<int64_t>(record_.fields.size());
  record_.fields.push_back({"value" + std::to_string(number), value->type});
  recording_.push_back(assign(memberOf(use(written_), number), value));
  return values_.emplace_back(value, memberOf(use(read_, value->range), number)).second;
}

Expr Log::recordPlace(const Expr& place) {
  std::vector<Expr> operands = place->operands;
  const bool nested = place->op == Op::Field || place->op == Op::Index;
  for (size_t i = 0; i < operands.size(); ++i)
    operands[i] = nested && i == 0 ? recordPlace(operands[i]) : record(operands[i]);
  return withOperands(place, std::move(operands));
}

Block Log::close(Block commit, SourceRange range, Block& before, Block& after, bool parallel) {
  Var* log = auxiliary(module_, before, name_, containerOf(TypeKind::Collection, read_->type));
  recording_.push_back(action(Action::Append, log, {use(written_)}, range));
  Var* index = module_.newVar("i", TypeKind::Long);
  commit.insert(commit.begin(), declare(read_, itemOf(log, use(index), range)));
  after.push_back(rangeLoop(index, sizeOf(log), std::move(commit), parallel, range));
  after.back().commits = parallel;
  after.push_back(action(Action::Resize, log, {longConstant(0)}, range));
  return std::move(recording_);
}

}  // namespace fal::ir
