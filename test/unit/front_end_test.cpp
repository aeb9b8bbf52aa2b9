#include "compiler/sema/front_end.h"

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"

namespace fal {
namespace {

using ir::Op;
using ir::Stmt;
using ir::StmtKind;
using ir::TypeKind;

struct Compiled {
  explicit Compiled(const std::string& text, const SourceOptions& options = {}) {
    module = readProgram(sources, sources.addText("test.fal", text), options, diagnostics);
    messages = diagnostics.render(sources, false);
  }

  const ir::Module& good() const {
    INFO(messages);
    REQUIRE(module);
    REQUIRE(ir::verify(*module).empty());
    return *module;
  }

  std::vector<const Stmt*> all(StmtKind kind) const {
    std::vector<const Stmt*> found;
    ir::walk(good().functions[0].body, [&](const Stmt& stmt) {
      if (stmt.kind == kind) found.push_back(&stmt);
    });
    return found;
  }

  const Stmt& declaration(const std::string& name) const {
    const Stmt* found = nullptr;
    for (const Stmt* stmt : all(StmtKind::Declare))
      if (stmt->var->name == name) found = stmt;
    REQUIRE(found != nullptr);
    return *found;
  }

  ir::Expr valueOf(const std::string& name) const { return declaration(name).value; }

  Sources sources;
  Diagnostics diagnostics;
  std::unique_ptr<ir::Module> module;
  std::string messages;
};

std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST_CASE("constant expressions follow C") {
  const auto [text, expected] = GENERATE(table<std::string, int64_t>({
      {"2 + 3 * 4", 14},
      {"2 - (3 - 1)", 0},
      {"10 - 3 - 2", 5},
      {"1 << 2 + 1", 8},
      {"1u << 32", 1},
      {"8 >> 33", 4},
      {"8L >> 65", 4},
      {"7 & 3 == 3", 1},
      {"-7 / 2", -3},
      {"-7 % 2", -1},
      {"0u - 1", 4294967295},
      {"-1 < 0u", 0},
      {"'a' + 0x10 + 010", 121},
      {"0 ? 1 : 2 ? 3 : 4", 3},
      {"(char)300", 44},
      {"sizeof(struct { char a; double b; })", 16},
      {"INF / 2", INT64_MAX / 2},
  }));
  INFO(text);
  CHECK(ir::isConstant(Compiled("void main() { long x = " + text + "; }").valueOf("x"), expected));
}

TEST_CASE("what would stop the program is not folded") {
  const Compiled program("void main() { int a = 2147483647 + 1; int b = 1 / 0; }");
  CHECK(program.valueOf("a")->op == Op::Add);
  CHECK(program.valueOf("b")->op == Op::Divide);
}

TEST_CASE("floating literals keep their bits") {
  const Compiled program("void main() { float a = 3.40282347e38f; double b = 0.1234567890123456; }");
  CHECK(program.valueOf("a")->real == std::numeric_limits<float>::max());
  CHECK(program.valueOf("b")->real == 0.1234567890123456);
}

TEST_CASE("INF and NONE take the type that they meet") {
  const Compiled program(R"(
    long same(long x) { return x; }
    void main(Graph g, bool first) {
      double a = first ? 0 : INF;
      int b = -INF;
      long c = same(INF);
      Edge e = NONE;
    })");
  CHECK(program.valueOf("a")->operands[2]->real == std::numeric_limits<double>::infinity());
  CHECK(ir::isConstant(program.valueOf("b"), -INT32_MAX));
  CHECK(ir::isConstant(program.valueOf("c"), INT64_MAX));
  CHECK(ir::same(program.valueOf("e"), ir::zero(TypeKind::Edge)));
}

TEST_CASE("an int is compared with true as a number") {
  const ir::Expr test = Compiled("void main(int mark) { bool b = mark == true; }").valueOf("b");
  CHECK(test->op == Op::Equal);
  CHECK(ir::same(test->operands[1], ir::constant(TypeKind::Int, 1)));
}

TEST_CASE("macros and conditions") {
  const std::string text = R"(
    #include <stdio.h>
    #define SIZE 2
    #define SQUARE(x) ((x) * (x))
    #define JOIN(a, b) a##b
    #define self self
    #if defined(SIZE) && SIZE > 2
    int JOIN(x, 1) = SQUARE(SIZE + \
                            1);
    #elif 1
    int x1 = -1;
    #else
    it's never read
    #endif
    void main() { int self; })";
  CHECK(ir::isConstant(Compiled(text).valueOf("x1"), -1));
  CHECK(ir::isConstant(Compiled(text, {{"SIZE=4"}, {}}).valueOf("x1"), 25));
}

TEST_CASE("a macro that names itself is expanded once, and an empty argument is pasted to nothing") {
  const Compiled program(R"(
    const int size = 1;
    #define size size + 1
    #define SAME(x) x
    #define DECLARE(a, b) int a##b
    void main() { DECLARE(, x) = SAME(size); })");
  CHECK(ir::isConstant(program.valueOf("x"), 2));
}

/// A folder of files to import.
struct ImportFolder {
  explicit ImportFolder(const std::map<std::string, std::string>& files) {
    std::filesystem::create_directories(path);
    for (const auto& [name, text] : files) std::ofstream(path / (name + ".fal")) << text;
  }
  ~ImportFolder() { std::filesystem::remove_all(path); }

  Compiled compile(const std::string& text) const { return Compiled(text, {{}, {path.string()}}); }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("fal-import-" + std::to_string(std::random_device()()));
};

TEST_CASE("a file is imported once, and shares its macros and types") {
  const ImportFolder folder(
      {{"library", "typedef long Count; Count scaled(int n) { return n * SCALE; }"}, {"empty", ""}});
  const Compiled program = folder.compile(
      "#define SCALE 3\nimport library;\nimport empty;\nimport library;\nvoid main() { Count x = "
      "(Count)-scaled(2); }");
  CHECK(ir::isConstant(program.valueOf("x"), -6));
}

TEST_CASE("a name means the nearest of its definitions") {
  const ImportFolder folder(
      {{"one", "const int N = 1; int helper() { return N; } int one() { return helper(); }"},
       {"two", "const int N = 2; int helper() { return N; } int two() { return helper(); }"},
       {"far", "import two; int far() { return helper(); }"},
       {"pairs", "struct Pair { int a, b; }; int size() { return sizeof(Pair); }"}});
  const auto value = [&](const std::string& head, const std::string& expression) {
    return folder.compile(head + "void main() { int x = " + expression + "; }").valueOf("x")->integer;
  };
  CHECK(value("import one; import two;", "10 * one() + two()") == 12);
  CHECK(value("import far; import one;", "100 * far() + 10 * helper() + N") == 211);
  CHECK(value("import one; const int N = 5; int helper() { return 7; }", "100 * helper() + 10 * N + one()") ==
        751);
  CHECK(value("import pairs; typedef char Pair;", "10 * size() + sizeof(Pair)") == 81);
  for (const std::string use : {"helper()", "N"})
    CHECK_THAT(folder.compile("import one; import two; void main() { int x = " + use + "; }").messages,
               Catch::Contains("[AmbiguousName]"));
}

TEST_CASE("the words that Fal adds are not reserved") {
  Compiled(
      "void main() { int import, output, subgraph, range, INF, Matrix, Id, FILE, min; INF = min(min, range); "
      "}")
      .good();
}

TEST_CASE("a typed main describes its command line") {
  const Compiled program(R"(
    /// Ranks the points.
    void main(Graph g, Point source = NONE,  ///< where to start
              /// at most this many
              int rounds = 4 * 5) {})");
  const ir::Module& module = program.good();
  CHECK(module.help == "Ranks the points.");
  REQUIRE(module.parameters.size() == 3);
  CHECK(module.parameters[0].help.empty());
  CHECK(module.parameters[1].help == "where to start");
  CHECK(module.parameters[1].graph == module.parameters[0].var);
  CHECK(module.parameters[2].help == "at most this many");
  CHECK(module.parameters[2].fallbackText == "4 * 5");
}

TEST_CASE("only the outermost foreach is parallel, after inlining") {
  const Compiled program(R"(
    void visit(Graph g, int n[Point(g)]) { foreach (q In g.points) n[q] += 1; }
    void main(Graph g, Point s) {
      int n[Point(g)];
      foreach (p In g.points) visit(g, n);
      foreach (t In s.outnbrs) visit(g, n);
      for (p In g.points) visit(g, n);
    })");
  std::vector<bool> parallel;
  for (const Stmt* loop : program.all(StmtKind::ForEach)) parallel.push_back(loop->parallel);
  CHECK(parallel == std::vector<bool>{true, false, false, false, false, true});
  for (const Stmt* store : program.all(StmtKind::Assign))
    CHECK(store->place->var == program.declaration("n").var);
}

TEST_CASE("a last return needs no Exit, and a formula no Scope") {
  const Compiled program(R"(
    int twice(int x) { return 2 * x; }
    int sign(int x) { if (x < 0) return -1; else return 1; }
    void main(int n) { int a = twice(sign(n)); })");
  CHECK(program.all(StmtKind::Scope).size() == 1);
  CHECK(program.all(StmtKind::Exit).empty());
  CHECK(program.valueOf("a")->op == Op::Multiply);
}

TEST_CASE("an update in a condition runs only if the tests before it hold") {
  const Compiled program("void main(int x, int y) { if (y > 0 && MIN(x, y)) y = 0; }");
  const ir::Block& guarded = program.all(StmtKind::If)[0]->body;
  REQUIRE(guarded.size() == 2);
  CHECK(guarded[0].kind == StmtKind::Update);
  CHECK(guarded[1].value->var == guarded[0].var);
}

TEST_CASE("an increment is an Update only if it is shared and its result is used") {
  const Compiled program(R"(
    void main(Graph g) {
      int next, place[Point(g)];
      foreach (p In g.points) { int own; next++; place[p] = next++ + own++; }
    })");
  CHECK(program.all(StmtKind::Update).size() == 1);
}

TEST_CASE("a recursive function has an instance for each object that it is given") {
  const Compiled program(R"(
    void mark(Point p, bool seen[Point]) { seen[p] = true; for (t In p.outnbrs) if (!seen[t]) mark(t, seen); }
    void split(Collection items[int]) { Collection half[int]; if (items.size > 1) split(half); }
    void main(Graph g, Point s) {
      bool a[Point(g)], b[Point(g)];
      mark(s, a); mark(s, b); mark(s, a);
      Collection all[int];
      split(all);
    })");
  const ir::Module& module = program.good();
  REQUIRE(module.functions.size() == 5);
  CHECK(program.declaration("a").var->storage == ir::Storage::Global);
  CHECK(module.parameters[0].var->storage == ir::Storage::Global);
  CHECK(module.functions[4].parameters.at(0)->storage == ir::Storage::Reference);
}

TEST_CASE("a function may recurse in a shape or through a default") {
  const Compiled program(R"(
    long shaped(int n) { if (n == 0) return 0; Vector<int> v(shaped(n - 1) + 1); return v.size; }
    int next(int n, int rest = count(n - 1)) { return rest + 1; }
    int count(int n) { return n == 0 ? 0 : next(n); }
    void main() { shaped(3); count(3); })");
  CHECK(program.good().functions.size() == 4);
}

TEST_CASE("a const char* of main may be given another string") {
  Compiled(R"(void main(const char* name) { name = "other"; })").good();
}

TEST_CASE("a point's properties are those of the graph that it came from") {
  const Compiled program(R"(
    reset(Point <GPU> p, Graph <GPU> g) { p.level = 1; }
    unused(Point p) { p.level = p.getOutDegree(); }
    int main(int argc, char *argv[]) {
      Graph g;
      g.addPointProperty(level, int);
      g.getType() <GPU> h;
      g.read(argv[1]);
      h = g;
      foreach (p In h.points) reset(p, h);
      long sum;
      if (h.points.level == 1) sum ReduxSum= h.points.level;
    })");
  CHECK(program.all(StmtKind::Assign)[0]->place->var->type.graph == program.declaration("h").var);
  CHECK(program.all(StmtKind::ForEach).size() == 2);
}

TEST_CASE("a point that is passed with a subgraph has that graph's neighbours") {
  const Compiled program(R"(
    void walk(Graph g, Point from) { foreach (t In from.outnbrs) {} }
    void main(Graph g, Point s) { Graph h = subgraph (e In g.edges) (e.weight > 1); walk(h, s); })");
  CHECK(program.all(StmtKind::ForEach).back()->object == program.declaration("h").var);
}

TEST_CASE("formats are rewritten to suit their arguments") {
  const Compiled program(
      R"(void main(Graph g, Point p) { printf("%5d %d %x %lf %s %s%%", 1, hash(1), -1, 1.f, p, "a%"); })");
  const Stmt& print = *program.all(StmtKind::Action)[0];
  CHECK(print.text == "%5lld %llu %llx %f %s a%%%%");
  CHECK(ir::isConstant(print.arguments[3], UINT32_MAX));
  CHECK(print.arguments[5]->op == Op::PointId);
}

TEST_CASE("diagnostics read as clang's do") {
  CHECK(Compiled("void main() {\n  int count;\n  /* \xC3\xA9 \xFF */ count = 1\n}\n")
            .messages.rfind("test.fal:3:23: error: expected ';' after expression [Expected]\n", 0) == 0);
  CHECK(Compiled("void f() { int count; cuont++; }\nvoid main() { f(); f(); }").messages ==
        "test.fal:1:23: error: use of undeclared name 'cuont'; did you mean 'count'? [UndeclaredName]\n"
        "void f() { int count; cuont++; }\n"
        "                      ^~~~~\n");
}

TEST_CASE("depth is limited before the stack is") {
  constexpr int many = 5000;
  std::string chain = "void f0() {}";
  for (int i = 1; i < 1000; ++i)
    chain += "void f" + std::to_string(i) + "() { f" + std::to_string(i - 1) + "(); }";
  const std::string text =
      GENERATE_COPY("int x = " + repeated("(", many) + "1" + repeated(")", many) + ";",
                    "int x = " + repeated("!", many) + "1;", "int x = 1" + repeated(" + 1", many) + ";",
                    "void main() " + repeated("{", many) + repeated("}", many),
                    "void main() {" + repeated("if (1) ; else ", many) + ";}",
                    "int x" + repeated("[1]", many) + ";", chain + "void main() { f999(); }");
  CHECK_THAT(Compiled(text).messages, Catch::Contains("[NestedTooDeeply]"));
}

}  // namespace
}  // namespace fal
