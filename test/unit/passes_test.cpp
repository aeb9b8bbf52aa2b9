#include <algorithm>
#include <catch2/catch.hpp>
#include <utility>

#include "compiler/analysis/effects.h"
#include "compiler/ir/dump.h"
#include "compiler/ir/region.h"
#include "compiler/ir/verify.h"
#include "compiler/pipeline.h"
#include "compiler/sema/front_end.h"

namespace fal {
namespace {

using Catch::Contains;
using ir::FrontierKind;
using ir::Stmt;

/// The front end's IR for statements that may use the graph `g` and its `int` properties `x` and `y`.
struct Program {
  explicit Program(const std::string& body) {
    const std::string text =
        "void main(Graph g, int k) {\nint x[Point(g)]; int y[Point(g)];\n" + body + "\noutput(x, y); }";
    module = readProgram(sources, sources.addText("test.fal", text), {}, diagnostics);
    INFO(messages());
    REQUIRE(module);
  }

  std::string messages() const { return diagnostics.render(sources, false); }
  bool compile(bool optimise = true) {
    return runPipeline(*module, sources, {optimise, nullptr}, diagnostics);
  }

  Stmt& firstLoop() const {
    ir::Block& body = module->functions.front().body;
    const auto loop = std::find_if(body.begin(), body.end(), [](const Stmt& stmt) { return stmt.parallel; });
    REQUIRE(loop != body.end());
    return *loop;
  }

  Sources sources;
  Diagnostics diagnostics;
  std::unique_ptr<ir::Module> module;
};

/// The frontier of the first of these statements' loops, when they are repeated.
std::optional<FrontierKind> frontierOf(const std::string& round, bool optimise = true) {
  Program program("for (int round = 0; round < k; round++) {" + round + "}");
  REQUIRE(program.compile(optimise));
  const std::optional<ir::Frontier>& frontier = program.module->regions.front()->stages.front().frontier;
  return frontier ? std::optional(frontier->kind) : std::nullopt;
}

/// What the analysis takes the value of the loop's last statement to be.
std::string lastValueOf(const std::string& body) {
  const Program program("foreach (p In g.points) {" + body + "}");
  ir::Expr last;
  ir::walk(std::as_const(program.firstLoop()), [&](const Stmt& stmt) { last = stmt.value; });
  return ir::asWritten(ir::Definitions(program.firstLoop().body).resolve(last));
}

TEST_CASE("effects say where and how each field is touched") {
  const Program program("foreach (p In g.points) { y[p] = k; foreach (t In p.outnbrs) MIN(x[t], x[p]); }");
  const ir::Effects effects(program.firstLoop());
  CHECK(effects.describe() ==
        std::vector<std::string>{"k: read", "y: stored at the loop's own element",
                                 "x: read at the loop's own element, updated by MIN at the neighbour"});
  for (const ir::Access& access : effects.all())
    if (access.writes()) CHECK(effects.isOwn(access.field) == (access.field.var->name == "y"));
}

TEST_CASE("a local stands for its value only while the iteration leaves that alone") {
  CHECK(lastValueOf("int a = x[p]; y[p] = a;") == "x[p]");
  CHECK(lastValueOf("int a = x[p]; foreach (t In p.outnbrs) MIN(x[t], a);") == "x[p]");
  CHECK(lastValueOf("int a = x[p]; x[p] = 0; y[p] = a;") == "a");
  CHECK(lastValueOf("int a = x[p]; MIN(x[p], 0); y[p] = a;") == "a");
  CHECK(lastValueOf("int a = x[p]; foreach (t In p.outnbrs) x[p] = a;") == "a");
  CHECK(lastValueOf("int a = x[p]; if (k > 0) a++; y[p] = a;") == "a");
}

TEST_CASE("a frontier follows from the effects of the whole round") {
  const std::string offers = "foreach (p In g.points) foreach (t In p.outnbrs) MIN(x[t], x[p] + k);";
  CHECK(frontierOf(offers) == FrontierKind::Idempotent);
  CHECK_FALSE(frontierOf(offers, false));
  CHECK_FALSE(frontierOf(offers + "k--;"));
  CHECK_FALSE(frontierOf(offers + "foreach (p In g.points) x[p]++;"));
  CHECK_FALSE(frontierOf("foreach (p In g.points) foreach (t In p.outnbrs) y[t] |= y[t] << 1;"));

  const std::string adds = " foreach (t In p.outnbrs) y[t] += 1;";
  CHECK(frontierOf("foreach (p In g.points) (x[p] == round)" + adds) == FrontierKind::Level);
  CHECK(frontierOf("foreach (p In g.points) (x[p] < k)" + adds) == FrontierKind::Filter);
  CHECK_FALSE(frontierOf("foreach (p In g.points) (x[p] < round)" + adds));

  const std::string claims =
      "foreach (p In g.points) (y[p] > 0) foreach (t In p.outnbrs) (x[t] == 0) x[t] = ";
  CHECK(frontierOf(claims + "1;") == FrontierKind::Idempotent);
  CHECK(frontierOf(claims + "y[p] - 1;") == FrontierKind::Filter);
  CHECK(frontierOf(claims + "1; foreach (p In g.points) foreach (t In p.outnbrs) (x[t] == 1) x[t] = 0;") ==
        FrontierKind::Filter);
}

/// Whether the first frontier of the program has this feature.
bool frontierHas(const std::string& body, bool (*feature)(const ir::Frontier&)) {
  Program program(body);
  REQUIRE(program.compile());
  for (const auto& region : program.module->regions)
    for (const ir::Stage& stage : region->stages)
      if (stage.frontier) return feature(*stage.frontier);
  return false;
}

TEST_CASE("other spellings of offers go best first only where they mean the same") {
  const auto bestFirst = [](const std::string& body, const std::string& after = "") {
    return frontierHas("int n = 1; while (n > 0) { n = 0; foreach (p In g.points) {" + body + "} }" + after,
                       [](const ir::Frontier& frontier) { return frontier.inOrder != nullptr; });
  };
  const std::string counts = "foreach (t In p.outnbrs) if (MIN(x[t], x[p])) n++;";
  CHECK(bestFirst(counts));
  CHECK_FALSE(bestFirst(counts, "y[g.points[0]] = n;"));

  const std::string unlessZero = "if (x[p] != 0) foreach (t In p.outnbrs) MAX(x[t], x[p] / 2, n);";
  CHECK(bestFirst(unlessZero, "x[g.points[0]] = 1;"));
  CHECK_FALSE(bestFirst(unlessZero, "x[g.points[0]] = -1;"));
  CHECK_FALSE(bestFirst(unlessZero, "x[g.points[0]] = k;"));

  const auto gathers = [&](const std::string& term, const std::string& rest) {
    return bestFirst("int m = x[p]; foreach (t In p.innbrs) m = min(m, " + term +
                     "); if (m < x[p]) { x[p] = m; n = 1;" + rest + "}");
  };
  CHECK(gathers("x[t] + 1", ""));
  CHECK_FALSE(gathers("x[t] % 7", ""));
  CHECK_FALSE(gathers("x[t] + 1", "y[p]++;"));
}

TEST_CASE("points are sorted by level only if the loop leaves their keys alone") {
  const auto sorted = [](const std::string& rest) {
    return frontierHas("for (; k > 0; k--) { foreach (p In g.points) (x[p] == k) y[p]++;" + rest + "}",
                       [](const ir::Frontier& frontier) { return frontier.steadyKeys; });
  };
  CHECK(sorted(""));
  CHECK_FALSE(sorted("if (k == 5) foreach (p In g.points) x[p]++;"));
}

TEST_CASE("a sweep is sifted unless one point's write can let another in") {
  const auto sifted = [](const std::string& body) {
    Program program("foreach (p In g.points) (x[p] > k)" + body);
    REQUIRE(program.compile());
    return explain(*program.module, program.sources).find("sifted") != std::string::npos;
  };
  CHECK(sifted("foreach (t In p.outnbrs) y[t]++;"));
  CHECK_FALSE(sifted("foreach (t In p.outnbrs) MAX(x[t], x[p]);"));
  CHECK_FALSE(sifted("y[p] = 1;"));
}

TEST_CASE("only a count that a degree bounds loses its overflow check") {
  const auto wraps = [](const std::string& count) {
    Program program("foreach (p In g.points) {" + count + "y[p] = n; }");
    REQUIRE(program.compile());
    return ir::toString(*program.module).find("(unsigned") != std::string::npos;
  };
  CHECK(wraps("int n = 0; foreach (t In p.outnbrs) n += x[t] > 0;"));
  CHECK_FALSE(wraps("int n = k; foreach (t In p.outnbrs) n += x[t] > 0;"));
  CHECK_FALSE(wraps("int n = 0; foreach (t In p.outnbrs) n += x[t];"));
  CHECK_FALSE(wraps("int n = 0; foreach (t In p.outnbrs) foreach (u In t.outnbrs) n++;"));
}

TEST_CASE("a race names both lines as the user wrote them, and what to write instead") {
  Program program("foreach (e In g.edges) {\nint seen = x[e.dst];\nx[e.dst] = seen + 1; }");
  REQUIRE_FALSE(program.compile());
  CHECK_THAT(program.messages(), Contains("test.fal:5:1: error: data race on 'x[e.dst]'") &&
                                     Contains("test.fal:4:12: note: ") && Contains("'x[e.dst] += v'"));
}

TEST_CASE("the verifier finds broken IR") {
  Program program("foreach (p In g.points) x[p] = k;");
  REQUIRE(ir::verify(*program.module).empty());
  Stmt& store = program.firstLoop().body.front();
  std::string fault;
  SECTION("a value of another type") {
    store.value = ir::boolean(true);
    fault = "x[p]: gets a value of another type";
  }
  SECTION("a variable that nothing declares") {
    store.value = ir::use(program.module->newVar("stray", ir::TypeKind::Int));
    fault = "stray is unbound";
  }
  SECTION("nested parallel loops") {
    store = Stmt(program.firstLoop());
    fault = "a parallel loop stands in another";
  }
  CHECK_THROWS_WITH(program.compile(), "after the front end: " + fault);
}

}  // namespace
}  // namespace fal
