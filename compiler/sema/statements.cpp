// Statements other than loops.
#include <algorithm>

#include "compiler/sema/lowering.h"

namespace fal::sema {
namespace {

using ast::ExprKind;
using ast::StmtKind;

void splitConjunction(const ast::Expr& expr, std::vector<const ast::Expr*>& parts) {
  if (expr.kind != ExprKind::Binary || expr.op != Op::And) return parts.push_back(&expr);
  for (const ast::Expr* operand : expr.operands) splitConjunction(*operand, parts);
}

void emitBranches(Context& context, const Expr& condition, const ast::Stmt& stmt) {
  Block then = context.collect([&] { lowerNested(context, *stmt.body); });
  Block otherwise;
  if (stmt.other != nullptr) otherwise = context.collect([&] { lowerNested(context, *stmt.other); });
  context.emit(ir::ifThen(condition, std::move(then), std::move(otherwise), stmt.range));
}

void lowerIf(Context& context, const ast::Stmt& stmt) {
  if (stmt.other != nullptr) return emitBranches(context, lowerCondition(context, *stmt.value), stmt);
  lowerGuarded(context, *stmt.value, stmt.range, [&] { lowerNested(context, *stmt.body); });
}

void lowerSections(Context& context, const ast::Stmt& stmt) {
  int64_t number = 0;
  for (const ast::Stmt* section : stmt.children) {
    // They are plain blocks in a parallel loop, and where two parameters might name one object.
    const Expr guard =
        context.setting.parallelLoop || context.setting.inRecursion
            ? ir::boolean(true)
            : ir::makeExpr({Op::Section, TypeKind::Bool, {}, nullptr, number++, 0, {}, stmt.range});
    context.emit(
        ir::ifThen(guard, context.collect([&] { lowerStatement(context, *section); }), {}, stmt.range));
  }
}

Expr lowerClaim(Context& context, const ast::Stmt& stmt) {
  const Expr lock = writable(context, *stmt.value, lower(context, *stmt.value));
  if (lock && lock->type.kind == TypeKind::Collection)
    return context.fail(Diag::Unsupported, stmt.value->range,
                        {"'single' on a collection; claim its items one by one"});
  if (!lock || !require(context, lock, lock->type.isInteger(), "an integer", stmt.value->range))
    return nullptr;
  ir::Stmt claim = ir::update(ir::UpdateOp::Claim, lock, ir::constant(lock->type, 1), stmt.range);
  claim.arguments = {ir::constant(lock->type, 0)};
  return context.emitWithResult(std::move(claim), "claimed", TypeKind::Bool);
}

void lowerExpressionStatement(Context& context, const ast::Expr& expr) {
  const bool computes =
      expr.kind == ExprKind::Binary ? expr.op != Op::And && expr.op != Op::Or : expr.kind == ExprKind::Unary;
  if (lower(context, expr, false) && computes) context.diagnostics.report(Diag::UnusedValue, expr.range);
}

void lowerJump(Context& context, const ast::Stmt& stmt) {
  const bool breaks = stmt.kind == StmtKind::Break;
  const std::vector<JumpTarget>& targets = context.frame->targets;
  const auto target = std::find_if(targets.rbegin(), targets.rend(),
                                   [&](const JumpTarget& each) { return breaks || each.label == nullptr; });
  if (target == targets.rend()) {
    context.fail(Diag::MisplacedJump, stmt.range,
                 {breaks ? "break" : "continue", breaks ? "a loop or a switch" : "a loop"});
    return;
  }
  // A function that nobody calls may be meant for the inside of another loop.
  if (breaks && target->parallel && context.standIn == nullptr)
    context.failInCall(Diag::LeavesParallelLoop, stmt.range, {"break"});
  const ir::StmtKind kind = target->label != nullptr ? ir::StmtKind::Exit
                            : breaks                 ? ir::StmtKind::Break
                                                     : ir::StmtKind::Continue;
  ir::Stmt jump = ir::jump(kind, stmt.range);
  jump.var = target->label;
  context.emit(std::move(jump));
}

void lowerReturn(Context& context, const ast::Stmt& stmt) {
  const Frame& frame = *context.frame;
  const std::string name = frame.function->head.name.str();
  const bool inParallel = std::any_of(frame.targets.begin(), frame.targets.end(),
                                      [](const JumpTarget& each) { return each.parallel; });
  if (inParallel && context.standIn == nullptr)
    context.failInCall(Diag::LeavesParallelLoop, stmt.range, {"return"});
  Expr value = stmt.value != nullptr ? lower(context, *stmt.value) : nothing();
  if (!value || !frame.resultType) return;

  const Type& type = *frame.resultType;
  const bool givesValue = value->type.kind != TypeKind::Void || value->op != Op::Zero;
  if (givesValue ? type.kind == TypeKind::Void : type.kind != TypeKind::Void && name != "main") {
    context.fail(Diag::BadReturn, stmt.range, {name, givesValue ? "not return a value" : "return a value"});
    return;
  }
  ir::Stmt leave = ir::jump(frame.label != nullptr ? ir::StmtKind::Exit : ir::StmtKind::Return, stmt.range);
  leave.var = frame.label;
  if (frame.result != nullptr) {
    if (type.isGeneric() && value->type.kind == type.kind && !type.element) frame.result->type = value->type;
    store(context, ir::use(frame.result, stmt.range), value, stmt.range, stmt.value->range);
  } else if (givesValue) {
    leave.value = coerce(context, type, value, stmt.value->range);
  } else if (name == "main") {
    leave.value = ir::zero(TypeKind::Int);
  }
  context.emit(std::move(leave));
}

/// A balanced `||`, which stays shallow however many cases there are.
Expr anyOf(const std::vector<Expr>& tests, size_t begin, size_t end) {
  if (end - begin <= 1) return begin == end ? ir::boolean(false) : tests[begin];
  const size_t middle = (begin + end) / 2;
  return ir::disjunction(anyOf(tests, begin, middle), anyOf(tests, middle, end));
}

/// For each label of a switch, in order, whether it is the one to start at.
std::vector<Expr> caseTests(Context& context, const ast::Stmt& stmt, const Expr& subject) {
  std::vector<Expr> tests;
  std::set<int64_t> seen;
  std::optional<size_t> defaultAt;
  for (const ast::Stmt* child : stmt.children) {
    if (child->kind != StmtKind::Case) continue;
    tests.push_back(ir::boolean(false));
    if (child->value == nullptr) {
      if (defaultAt) context.fail(Diag::BadCase, child->range, {"the switch has a 'default' already"});
      defaultAt = tests.size() - 1;
    } else if (const Expr value = lowerWhole(context, subject->type, *child->value)) {
      if (value->op != Op::Constant) {
        context.fail(Diag::BadCase, child->value->range, {"a case must be an integer constant"});
      } else if (!seen.insert(value->integer).second) {
        context.fail(Diag::BadCase, child->value->range, {"duplicate case value"});
      }
      tests.back() = ir::binary(Op::Equal, subject, value, child->range);
    }
  }
  if (defaultAt) tests[*defaultAt] = ir::negation(anyOf(tests, 0, tests.size()));
  return tests;
}

/// Each run of statements is an If, entered from its own labels or those of the runs that fall into it.
void lowerCases(Context& context, const ast::Stmt& stmt, const std::vector<Expr>& tests) {
  const auto isLabel = [](const ast::Stmt* child) { return child->kind == StmtKind::Case; };
  size_t firstLabel = 0;
  size_t labels = 0;
  for (auto next = stmt.children.begin(); next != stmt.children.end();) {
    const auto begin = std::find_if_not(next, stmt.children.end(), isLabel);
    labels += begin - next;
    next = std::find_if(begin, stmt.children.end(), isLabel);
    if (labels == 0)
      context.fail(Diag::BadCase, (*begin)->range, {"expected 'case' or 'default' before this statement"});
    Block run = context.collect([&] {
      context.scoped([&] {
        std::for_each(begin, next, [&](const ast::Stmt* child) { lowerStatement(context, *child); });
      });
    });
    if (run.empty()) continue;
    const ir::StmtKind last = run.back().kind;
    context.emit(ir::ifThen(anyOf(tests, firstLabel, labels), std::move(run), {}, (*begin)->range));
    if (last == ir::StmtKind::Exit || last == ir::StmtKind::Continue || last == ir::StmtKind::Return)
      firstLabel = labels;
  }
}

void lowerSwitch(Context& context, const ast::Stmt& stmt) {
  Expr subject = lowerValue(context, *stmt.value);
  if (subject) subject = require(context, subject, isWhole(subject->type), "an integer", stmt.value->range);
  subject = subject ? context.snapshot("subject", ir::convert(promoted(subject->type), subject))
                    : ir::zero(TypeKind::Long);
  const std::vector<Expr> tests = caseTests(context, stmt, subject);
  ir::Stmt scope = ir::jump(ir::StmtKind::Scope, stmt.range);
  scope.text = "switch";
  scope.var = context.newVar("switch", TypeKind::Void, stmt.range);
  context.frame->targets.push_back({scope.var, false});
  scope.body = context.collect([&] { lowerCases(context, stmt, tests); });
  context.frame->targets.pop_back();
  context.emit(std::move(scope));
}

}  // namespace

void lowerGuarded(Context& context, const ast::Expr& condition, SourceRange range, const Body& body) {
  std::vector<const ast::Expr*> parts;
  splitConjunction(condition, parts);
  // Each stage is some effects and then a test, and holds the later stages.
  std::vector<std::pair<Block, Expr>> stages;
  for (const ast::Expr* part : parts) {
    Expr test;
    Block effects = context.collect([&] { test = lowerCondition(context, *part); });
    if (effects.empty() && !stages.empty()) {
      stages.back().second = ir::conjunction(stages.back().second, test);
    } else {
      stages.emplace_back(std::move(effects), test);
    }
  }
  Block inner = context.collect(body);
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    stage->first.push_back(ir::ifThen(stage->second, std::move(inner), {}, range));
    inner = std::move(stage->first);
  }
  context.emit(std::move(inner));
}

void lowerNested(Context& context, const ast::Stmt& stmt) {
  context.scoped([&] { lowerStatement(context, stmt); });
}

void lowerStatement(Context& context, const ast::Stmt& stmt) {
  const auto level = context.descend(stmt.range);
  if (lowerReduction(context, stmt)) return;
  switch (stmt.kind) {
    case StmtKind::Block:
      return context.scoped([&] {
        for (const ast::Stmt* child : stmt.children) lowerStatement(context, *child);
      });
    case StmtKind::Sections: return lowerSections(context, stmt);
    case StmtKind::Declaration: return lowerDeclaration(context, *stmt.declaration);
    case StmtKind::Expression:
      if (stmt.value != nullptr) lowerExpressionStatement(context, *stmt.value);
      return;
    case StmtKind::If: return lowerIf(context, stmt);
    case StmtKind::Single: return emitBranches(context, lowerClaim(context, stmt), stmt);
    case StmtKind::For:
    case StmtKind::DoWhile: return context.scoped([&] { lowerWhile(context, stmt); });
    case StmtKind::ForIn:
    case StmtKind::Foreach: return context.scoped([&] { lowerForeach(context, stmt); });
    case StmtKind::Switch: return lowerSwitch(context, stmt);
    case StmtKind::Case:
      context.fail(Diag::BadCase, stmt.range, {"a label must stand directly in the braces of a switch"});
      return;
    case StmtKind::Break:
    case StmtKind::Continue: return lowerJump(context, stmt);
    case StmtKind::Return: return lowerReturn(context, stmt);
  }
}

}  // namespace fal::sema
