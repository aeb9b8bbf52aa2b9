#include "codegen/cpp_library.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "codegen/host_printer.h"
#include "codegen/printers.h"
#include "compiler/ir/walk.h"

namespace fal {
namespace codegen {
namespace {

using ir::Type;
using ir::TypeKind;

/// The name itself if C++ lets a user's thing have it.
std::string cppName(std::string name) {
  static constexpr std::string_view taken =
      " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t"
      " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
      " constinit continue decltype default delete do double dynamic_cast else enum errno explicit export"
      " extern fal falc false float for friend goto if inline int linux long main mutable namespace new"
      " noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast"
      " requires return runtime short signed sizeof static static_assert static_cast std struct switch"
      " template this thread_local throw true try typedef typeid typename union unix unsigned using virtual"
      " void volatile wchar_t while xor xor_eq ";
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (std::isdigit(static_cast<unsigned char>(name.front())) != 0) name.insert(0, "fal_");
  return taken.find(' ' + name + ' ') == std::string_view::npos ? name : name + '_';
}

std::string docComment(const std::string& help) {
  std::string text;
  std::istringstream lines(help);
  for (std::string line; std::getline(lines, line);) text += "/// " + commentText(line) + '\n';
  return text;
}

/// Prints one function. The `main` of its code takes the caller's arguments, and a place for the result.
class FunctionPrinter final : public HostPrinter {
 public:
  FunctionPrinter(const ir::Module& function, Vocabulary& names)
      : HostPrinter(function, names), exported_(*function.exported), parameters_(function.parameters) {
    for (const ir::Parameter& parameter : parameters_)
      given_.push_back(vocabulary.fresh("given_" + parameter.var->name));
  }
  using HostPrinter::usesDense;

  std::string prototype() {
    size_t required = parameters_.size();
    while (required > 0 && parameters_[required - 1].fallback) --required;
    std::string list = "falc::Runtime& runtime";
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const ir::Parameter& parameter = parameters_[i];
      list += ", " + parameterType(parameter);
      if (parameter.var->name != "unused") list += " " + cppName(parameter.var->name);
      if (i >= required) list += " = " + literal(*parameter.fallback);
    }
    return fmt::format("{}{} {}({});\n", docComment(module().help), cppType(exported_.result),
                       cppName(exported_.name), list);
  }

  std::string definition(const std::string& library, const std::string& kernelsFile) {
    const std::string inner = "fal_code_of_" + exported_.name;
    const std::string code = printCode(kernelsFile);
    out.open(fmt::format("{} {}::{}(falc::Runtime& runtime{})", cppType(exported_.result), library,
                         cppName(exported_.name), givenParameters()));
    std::vector<std::string> arguments = given_;
    if (givesValue()) {
      out.line("std::optional<" + cppType(exported_.result) + "> result;");
      arguments.emplace_back("result");
    }
    out.open(
        fmt::format("fal::rt::call(runtime, {{{0}::kernels, {0}::here, {1}}}, [&](fal::rt::Context& context)",
                    inner, stackForValues()));
    out.line(fmt::format("std::unique_ptr<{0}::Code>(new {0}::Code{{context}})->main({1});", inner,
                         fmt::join(arguments, ", ")));
    out.close(");");
    if (givesValue()) out.line("return std::move(*result);");
    out.close();
    return fmt::format(
        "\nnamespace {{\nnamespace {0} {{\n\n{1}\n}}  // namespace {0}\n}}  // namespace\n\n{2}", inner, code,
        out.text());
  }

 private:
  using HostPrinter::special;

  bool givesValue() const { return exported_.result.kind != TypeKind::Void; }

  static std::string cppType(const Type& type) {
    // From TypeKind::Void to TypeKind::String.
    static constexpr const char* simple[] = {
        "void",          "bool",  "std::int8_t", "std::uint8_t", "int",         "unsigned",   "std::int64_t",
        "std::uint64_t", "float", "double",      "falc::Point",  "falc::Point", "falc::Edge", "std::string"};
    if (!type.isObject()) return simple[static_cast<int>(type.kind)];
    const char* holder = type.kind == TypeKind::Graph    ? "falc::WeightedGraph"
                         : type.kind == TypeKind::Matrix ? "falc::Matrix"
                                                         : "std::vector";
    return fmt::format("{}<{}>", holder, cppType(*type.element));
  }

  std::string parameterType(const ir::Parameter& parameter) const {
    const Type& type = parameter.var->type;
    if (type.kind == TypeKind::Graph && module().weighted.count(parameter.var) == 0)
      return "const falc::Graph&";
    return type.isScalar() ? cppType(type) : (parameter.givenBack ? "" : "const ") + cppType(type) + "&";
  }

  std::string givenParameters() const {
    std::string text;
    for (size_t i = 0; i < given_.size(); ++i) text += ", " + parameterType(parameters_[i]) + " " + given_[i];
    return text;
  }

  std::string parametersOfMain() override {
    return givenParameters() +
           (givesValue() ? ", std::optional<" + cppType(exported_.result) + ">& result" : "");
  }

  /// All are read at the first, since a property may come before its graph.
  void readParameter(const ir::Parameter& /*parameter*/, size_t number) override {
    if (number > 0) return;
    for (const bool graphs : {true, false})
      for (size_t i = 0; i < parameters_.size(); ++i)
        if ((parameters_[i].var->type.kind == TypeKind::Graph) == graphs) take(parameters_[i], given_[i]);
  }

  void take(const ir::Parameter& parameter, const std::string& given) {
    ir::Var* var = parameter.var;
    const Type& type = var->type;
    const std::string name = nameInErrors(parameter);
    if (parameter.graph != nullptr) {
      const bool edges = (type.isObject() ? *type.element : type).kind == TypeKind::Edge;
      out.line(fmt::format("checkIndices({0}, {1}, {2}.{3}(), \"{3}\");", name, given,
                           variable(parameter.graph), edges ? "edges" : "points"));
    }
    if (!type.isObject()) return define(var, given);
    declaration(ir::declare(var));
    const std::string graph = type.isProperty() ? ", " + variable(type.graph) : "";
    const char* context = type.kind == TypeKind::Graph ? "context, " : "";
    out.line(fmt::format("take({}{}, {}, {}{});", context, name, given, variable(var), graph));
  }

  std::string nameInErrors(const ir::Parameter& parameter) const {
    return stringLiteral(fmt::format("{}: '{}'", exported_.name, parameter.var->name));
  }

  void special(const ir::Stmt& stmt) override {
    if (!isAction(stmt, ir::Action::Intrinsic) || stmt.text != ir::Export::give)
      return HostPrinter::special(stmt);
    const int64_t number = stmt.arguments[0]->integer;
    const Type& type = stmt.arguments[1]->type;
    const std::string thing = expression(stmt.arguments[1]);
    if (number >= 0)
      out.line(fmt::format("give({}{}, {});", thing, type.isProperty() ? ", " + variable(type.graph) : "",
                           given_[number]));
    else if (type.kind == TypeKind::Graph)
      out.line(fmt::format("result = givenGraph<{}>(context, {});", cppType(*type.element), thing));
    else
      out.line(type.isObject() ? "give(" + thing + ", result.emplace());" : "result = " + thing + ";");
  }

  const ir::Export& exported_;
  const std::vector<ir::Parameter>& parameters_;
  /// The names of the caller's arguments.
  std::vector<std::string> given_;
};

}  // namespace
}  // namespace codegen

std::map<std::string, std::string> generateLibrary(const std::string& name,
                                                   const std::vector<std::unique_ptr<ir::Module>>& modules,
                                                   const Sources& sources) {
  const std::string library = codegen::cppName(name);
  std::map<std::string, std::string> files;
  std::string prototypes;
  std::string definitions;
  bool dense = false;
  for (const auto& module : modules) {
    codegen::Vocabulary vocabulary(sources);
    const std::string stem = module->exported->name + ".kernels";
    const std::string& kernels = files[stem + ".cl"] = codegen::printKernels(*module, vocabulary);
    files[stem + ".inc"] = stringLiteral(kernels);
    codegen::FunctionPrinter printer(*module, vocabulary);
    prototypes += printer.prototype() + '\n';
    definitions += printer.definition(library, stem + ".inc");
    dense |= printer.usesDense();
  }
  files["include/" + name + ".h"] = fmt::format(
      "// Generated by falc. Each function throws falc::Error if it fails.\n#pragma once\n\n#include "
      "<falc/library.h>\n\n"
      "namespace {0} {{\n\n{1}}}  // namespace {0}\n",
      library, prototypes);
  files[name + ".cpp"] = fmt::format(
      "// Host code generated by falc.\n#include \"include/{}.h\"\n\n#include \"runtime/library/{}.h\"\n{}",
      name, dense ? "dense_arguments" : "arguments", definitions);
  return files;
}

}  // namespace fal
