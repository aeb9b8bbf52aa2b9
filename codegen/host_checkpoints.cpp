// HostPrinter's save points.
#include <fmt/format.h>

#include "codegen/host_printer.h"

namespace fal::codegen {
namespace {

/// Numbers the names that repeat. These go into checkpoints, so nothing in them may depend on the build.
class DistinctNames {
 public:
  std::string operator()(const std::string& name) {
    const int count = ++counts_[name];
    return stringLiteral(count > 1 ? fmt::format("{} #{}", name, count) : name);
  }

 private:
  std::map<std::string, int> counts_;
};

}  // namespace

void HostPrinter::printSavePoint(const ir::Stmt& stmt) {
  DistinctNames distinct;
  out.open(fmt::format("context.passSavePoint({},", stmt.savePoint));
  for (const ir::Expr& live : stmt.arguments)
    out.line(fmt::format("{{{}, {}}},", distinct(live->var->name), variable(live->var)));
  out.close(");");
}

std::string HostPrinter::savePointTable() const {
  DistinctNames distinct;
  std::string text = "// The loops at which a checkpoint may be saved.\nconst char* const savePoints[] = {\n";
  for (const ir::SavePoint& point : module_.savePoints)
    text += "    " + distinct(vocabulary.wordsOfLine(point.range)) + ",\n";
  return text + "    nullptr,\n};\n";
}

}  // namespace fal::codegen
