#include "compiler/sema/context.h"

#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

/// These keep the stack and the memory of this stage, and of all later ones, within bounds.
constexpr int maxDepth = 600;
constexpr size_t maxNodes = 400'000;
constexpr size_t maxCallNotes = 3;

void noteCalls(Diagnostic& diagnostic, const Frame* frame) {
  for (; frame != nullptr && diagnostic.notes.size() < maxCallNotes; frame = frame->caller)
    if (frame->call.file != 0)
      diagnostic.note(Diag::CalledFromHere, frame->call, {frame->function->head.name.str()});
}

}  // namespace

Expr Context::fail(Diag id, SourceRange range, std::vector<std::string> arguments) {
  diagnostics.report(id, range, std::move(arguments));
  return nullptr;
}

Expr Context::failInCall(Diag id, SourceRange range, std::vector<std::string> arguments) {
  noteCalls(diagnostics.report(id, range, std::move(arguments)), frame);
  return nullptr;
}

bool Context::requireHost(const std::string& what, SourceRange range) {
  if (!setting.parallelLoop) return true;
  diagnostics.report(Diag::HostOnly, range, {what}).note(Diag::InThisParallelLoop, *setting.parallelLoop);
  return false;
}

SaveAndRestore<int> Context::descend(SourceRange range) {
  if (depth_ < maxDepth && ++nodes_ < maxNodes) return {depth_, depth_ + 1};
  if (depth_ < maxDepth) {
    for (const Frame* each = frame; each != nullptr; each = each->caller)
      if (each->call.file != 0) range = each->call;
  }
  fail(depth_ < maxDepth ? Diag::ProgramTooLarge : Diag::NestedTooDeeply, range);
  throw LimitReached();
}

const Symbol* Context::lookup(const ast::Name& name) const {
  for (const Frame* each : {static_cast<const Frame*>(frame), &globals}) {
    if (each == &globals && libraryCall) break;
    for (auto scope = each->scopes.rbegin(); scope != each->scopes.rend(); ++scope) {
      const auto [first, last] = scope->equal_range(name.text);
      if (first == last) continue;
      std::vector<SourceRange> places;
      for (auto entry = first; entry != last; ++entry) places.push_back(entry->second.range);
      return &std::next(first, outline->imports.choose(name.text, name.range, places, diagnostics))->second;
    }
  }
  return nullptr;
}

void Context::bind(const ast::Name& name, Symbol symbol, const std::string& prefix) {
  if (name.empty()) return;
  const std::string key = prefix + name.str();
  Names& scope = frame->scopes.back();
  for (auto [entry, end] = scope.equal_range(key); entry != end; ++entry) {
    Symbol& earlier = entry->second;
    if (earlier.range.file != name.range.file) continue;
    diagnostics.report(Diag::Redefinition, name.range, {key}).note(Diag::DeclaredHere, earlier.range, {key});
    earlier = {nullptr, std::nullopt, false, earlier.range};
    return;
  }
  symbol.range = name.range;
  scope.emplace(key, std::move(symbol));
}

void Context::bindValue(const ast::Name& name, Expr value, bool readOnly) {
  bind(name, {std::move(value), std::nullopt, readOnly, {}});
}

std::vector<std::string> Context::visibleNames(bool types) const {
  std::vector<std::string> names;
  for (const Frame* each : {static_cast<const Frame*>(frame), &globals}) {
    for (const Names& scope : each->scopes)
      for (const auto& [name, symbol] : scope)
        if (symbol.type.has_value() == types) names.push_back(name);
  }
  return names;
}

void Context::emit(Block block) {
  for (ir::Stmt& stmt : block) emit(std::move(stmt));
}

Expr Context::emitWithResult(ir::Stmt stmt, const std::string& name, const Type& type) {
  if (type.kind != TypeKind::Void) stmt.var = newVar(name, type, stmt.range);
  Expr result = stmt.var != nullptr ? ir::use(stmt.var, stmt.range) : nothing();
  emit(std::move(stmt));
  return result;
}

Var* Context::newVar(const std::string& name, const Type& type, SourceRange range) {
  Var* var = module.newVar(name, type, range);
  if (setting.inRecursion) recursionLocals.insert(var);
  if (setting.parallelLoop) {
    loopLocals.insert(var);
    if (!type.isObject()) fitsDevices(*this, "a variable in a parallel loop", type, range);
  }
  return var;
}

Var* Context::newParameter(const ast::Declarator& declarator, const Type& type) {
  return newVar(declarator.name.empty() ? "unused" : declarator.name.str(), type, declarator.name.range);
}

Expr Context::snapshot(const std::string& name, const Expr& value) {
  if (value->op == Op::Constant) return value;
  Var* var = newVar(name, value->type, value->range);
  emit(ir::declare(var, value));
  return ir::use(var, value->range);
}

}  // namespace fal::sema
