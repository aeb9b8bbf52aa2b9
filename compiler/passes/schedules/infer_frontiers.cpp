#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <utility>

#include "compiler/analysis/candidates.h"
#include "compiler/analysis/same_points.h"
#include "compiler/ir/dump.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"

namespace fal::ir {
namespace {

/// A stage as the program wrote it, and the rules that are still open to it.
struct Survey {
  Survey(Stage& surveyed, std::vector<const Stmt*> enclosing)
      : stage(surveyed), loops(std::move(enclosing)), loop(surveyed.loop), effects(loop) {}

  Stage& stage;
  /// The step's loops around it, from the outside in.
  std::vector<const Stmt*> loops;
  Stmt loop;
  Effects effects;
  std::vector<CandidateRule> rules;

  bool watches(const Field& field) const {
    return !rules.empty() &&
           llvm::any_of(rules[0].watched, [&](const Field& watched) { return watched.overlaps(field); });
  }
};

std::string reasonFor(const Frontier& frontier) {
  switch (frontier.kind) {
    case FrontierKind::Level:
      if (frontier.steadyKeys)
        return "frontier: " + asWritten(frontier.key) +
               " does not change, so the points are sorted by level once";
      return "frontier: the writes to " + asWritten(frontier.key) + " keep the points of each level";
    case FrontierKind::Idempotent:
      return "frontier: the updates are idempotent, so only points whose inputs changed run again";
    case FrontierKind::Filter:
      return "frontier: the writes to what '" + asWritten(frontier.filter) +
             "' reads keep the points that pass";
    case FrontierKind::Settled: break;
  }
  return "frontier: a point that changed none of its fields rests until another loop does";
}

Stmt activation(const Stage& stage, const Expr& point) {
  Stmt stmt = stageAction(Action::Activate, stage.number, {point});
  stmt.object = stage.loop.object;
  return stmt;
}

class FrontierInference {
 public:
  FrontierInference(Module& module, Region& region, const SamePoints& samePoints)
      : module_(module), region_(region), samePoints_(samePoints) {
    survey(region.step.body, {});
  }

  void run() {
    for (Survey& each : surveys_)
      if (!each.loops.empty() && each.loop.domain == Domain::Points)
        each.rules = candidateRules(each.loop, each.effects, changedBy(*each.loops.back()));
    for (Survey& each : surveys_) each.stage.loop.remarks.push_back(firstObstacle(each));
    while (dropIdleRule()) {
    }
    for (Survey& each : surveys_) {
      if (!each.rules.empty()) {
        each.stage.frontier = each.rules[0].frontier;
        each.stage.loop.remarks.back() = reasonFor(each.rules[0].frontier);
        each.stage.activates.push_back(each.stage.number);
      }
      each.stage.loop.body = withActivations(each.loop.body, each);
    }
    addRescans();
  }

 private:
  void survey(const Block& block, const std::vector<const Stmt*>& loops) {
    for (const Stmt& stmt : block) {
      if (isAction(stmt, Action::RunStage)) surveys_.emplace_back(region_.stage(stmt.stage), loops);
      std::vector<const Stmt*> inner = loops;
      if (isLoop(stmt)) inner.push_back(&stmt);
      survey(stmt.body, inner);
      survey(stmt.other, inner);
    }
  }

  /// What a loop of the step writes, itself or in its stages.
  VarSet changedBy(const Stmt& loop) const {
    VarSet written = writtenIn(loop);
    for (const Survey& each : surveys_)
      if (llvm::is_contained(each.loops, &loop)) written.merge(writtenIn(each.loop));
    return written;
  }

  static std::string firstObstacle(const Survey& each) {
    if (!each.stage.repeated || each.loop.domain != Domain::Points) return "sweep: each item runs once";
    if (each.loops.empty())
      return "sweep: the loop around it needs the host (input, output or a new graph), so no frontier "
             "outlives a round";
    return "sweep: no filter reads the point's fields, and running a point again may have a new effect";
  }

  const Survey& surveyOf(int number) const { return surveys_[number - surveys_.front().stage.number]; }

  /// A sweep over points may write them all, and then one scan costs less than an activation for each.
  static bool activates(const Survey& writer, const Survey& reader) {
    return !writer.loops.empty() && writer.loops.front() == reader.loops.front() &&
           (!writer.rules.empty() || writer.loop.domain != Domain::Points);
  }

  /// What the step's statement writes, or has a stage write, so that the reader's candidates are lost; or
  /// null.
  const Var* spoiler(const Stmt& stmt, const Survey& reader) const {
    const CandidateRule& rule = reader.rules[0];
    const auto spoils = [&](const Field& field, const Stmt& write, bool activated) {
      return rule.rescanned.count(field.var) != 0 || (!activated && reader.watches(field)) ||
             llvm::any_of(rule.targets, [&](const auto& target) {
               return target.first.overlaps(field) && !keepsFailing(*target.second, write);
             });
    };
    if (isAction(stmt, Action::RunStage)) {
      const Survey& writer = surveyOf(stmt.stage);
      for (const Access& write : writer.effects.all())
        if (write.writes() && spoils(write.field, *write.stmt, activates(writer, reader)))
          return write.field.var;
      return nullptr;
    }
    if (stmt.place && spoils(fieldOf(stmt.place), stmt, false)) return placeRoot(stmt.place)->var;
    return stmt.object != nullptr && spoils({stmt.object, {}}, stmt, false) ? stmt.object : nullptr;
  }

  /// Drops one rule that would save nothing, which may leave others so. Gives whether there was one.
  bool dropIdleRule() {
    for (Survey& each : surveys_) {
      if (each.rules.empty()) continue;
      const Var* spoilt = nullptr;
      for (const Block* block : {&each.loops.back()->body, &each.loops.back()->other})
        for (const Stmt& stmt : *block) spoilt = spoilt != nullptr ? spoilt : spoiler(stmt, each);
      const bool unled = each.rules[0].frontier.kind == FrontierKind::Settled &&
                         llvm::none_of(surveys_, [&](const Survey& other) {
                           return !other.rules.empty() &&
                                  other.rules[0].frontier.kind != FrontierKind::Settled &&
                                  other.loops.back() == each.loops.back();
                         });
      if (spoilt == nullptr && !unled) continue;
      each.stage.loop.remarks.back() =
          spoilt != nullptr ? "sweep: each round writes '" + spoilt->name + "', so any point may have work"
                            : "sweep: every round may change every point";
      each.rules.erase(each.rules.begin());
      return true;
    }
    return false;
  }

  /// The reader's filter at `point`, as far as the writer can trust it while other workers write.
  static Expr stillWanted(const Survey& reader, const Survey& writer, const Field& written,
                          const Expr& point) {
    const Frontier& frontier = reader.rules[0].frontier;
    Expr wanted = boolean(true);
    if (frontier.kind != FrontierKind::Filter) return wanted;
    for (const Expr& term : conjunctsOf(frontier.filter)) {
      const bool trusted = usesOnly(term, [&](const Var* var) {
        return !writer.effects.any([&](const Access& access) {
          return access.writes() && access.field.var == var &&
                 (var != written.var || access.field.path != written.path);
        });
      });
      if (trusted && mentions(term, written.var))
        wanted = conjunction(wanted, substitute(term, use(reader.loop.var), point));
    }
    return wanted;
  }

  /// Whether the reader's graph has the point at which another graph's property was written.
  Expr isCandidatePoint(const Survey& reader, const Field& written, const Expr& point) const {
    Var* graph = reader.loop.object;
    if (samePoints_(graph, written.var->type.graph)) return boolean(true);
    if (module_.deletesPoints) return negation(query(Op::IsDeleted, TypeKind::Bool, graph, {point}));
    return binary(Op::Less, convert(TypeKind::Int, point), query(Op::PointCount, TypeKind::Int, graph));
  }

  /// What must follow a write for every reader to keep its candidates.
  Block activationsFor(const Access& write, Survey& writer, const Expr& point) {
    Block activations;
    for (const Survey& reader : surveys_) {
      if (!reader.watches(write.field) || !activates(writer, reader)) continue;
      const int number = reader.stage.number;
      appendIf(activations,
               conjunction(isCandidatePoint(reader, write.field, point),
                           stillWanted(reader, writer, write.field, point)),
               {activation(reader.stage, point)});
      std::vector<int>& activated = writer.stage.activates;
      if (!llvm::is_contained(activated, number)) activated.push_back(number);
    }
    return activations;
  }

  Block withActivations(const Block& block, Survey& writer) {
    Block out;
    for (const Stmt& original : block) {
      Stmt stmt = original;
      stmt.body = withActivations(original.body, writer);
      stmt.other = withActivations(original.other, writer);
      const auto write = llvm::find_if(writer.effects.all(), [&](const Access& access) {
        return access.stmt == &original && access.writes();
      });
      if (write == writer.effects.all().end()) {
        out.push_back(std::move(stmt));
        continue;
      }
      if (write->where == Where::Whole && writer.stage.frontier &&
          writer.stage.frontier->kind == FrontierKind::Settled)
        out.push_back(activation(writer.stage, use(writer.loop.var)));
      addWrite(std::move(stmt), *write, writer, out);
    }
    return out;
  }

  void addWrite(Stmt stmt, const Access& write, Survey& writer, Block& out) {
    const bool watched = write.place && llvm::any_of(surveys_, [&](const Survey& reader) {
                           return reader.watches(write.field);
                         });
    if (!watched) {
      out.push_back(std::move(stmt));
      return;
    }
    // The write may change what its own index reads.
    Expr point = placeRoot(stmt.place)->operands[0];
    if (point->op != Op::Variable) {
      const Expr kept = named(module_, out, "point", point);
      stmt.place = substitute(stmt.place, point, kept);
      point = kept;
    }
    Block activations = activationsFor(write, writer, point);
    if (stmt.kind == StmtKind::Update && stmt.update != UpdateOp::Add) {
      stmt.body.insert(stmt.body.begin(), activations.begin(), activations.end());
      out.push_back(std::move(stmt));
      return;
    }
    const bool comparable = stmt.place->type.isScalar() && writer.effects.isOwn(write.field);
    const Expr changed = comparable
                             ? binary(Op::NotEqual, stmt.place, named(module_, out, "before", stmt.place))
                             : boolean(true);
    out.push_back(std::move(stmt));
    appendIf(out, changed, std::move(activations));
  }

  void addRescans() {
    Block step = region_.step.body;
    expand(step, [&](Stmt&& stmt, Block& out) {
      Block rescans;
      for (const Survey& reader : surveys_)
        if (!reader.rules.empty() && spoiler(stmt, reader) != nullptr)
          rescans.push_back(stageAction(Action::Rescan, reader.stage.number));
      // Before an update, since its body may leave the block; after a stage, which may be the reader.
      if (stmt.kind == StmtKind::Update) append(out, std::exchange(rescans, {}));
      out.push_back(std::move(stmt));
      append(out, std::move(rescans));
    });
    Block start;
    for (const Survey& each : surveys_)
      if (!each.rules.empty()) start.push_back(stageAction(Action::Rescan, each.stage.number));
    append(start, std::move(step));
    region_.step.body = std::move(start);
  }

  Module& module_;
  Region& region_;
  const SamePoints& samePoints_;
  std::deque<Survey> surveys_;
};

}  // namespace

void inferFrontiers(Module& module) {
  const SamePoints samePoints(module);
  for (const auto& region : module.regions) FrontierInference(module, *region, samePoints).run();
}

}  // namespace fal::ir
