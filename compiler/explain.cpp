#include <fmt/format.h>

#include "compiler/ir/region.h"
#include "compiler/pipeline.h"

namespace fal {
namespace {

std::string exchanged(const ir::Region& region) {
  std::string names;
  for (const ir::Binding& binding : region.bindings)
    if (binding.kind == ir::Binding::Kind::Writes || binding.kind == ir::Binding::Kind::Grows)
      names += (names.empty() ? "" : ", ") + binding.object->name;
  return names.empty() ? "only scalars" : names;
}

}  // namespace

std::string explain(const ir::Module& module, const Sources& sources) {
  if (module.regions.empty()) return "The program has no parallel loop.\n";
  std::string text;
  for (const auto& region : module.regions) {
    text +=
        fmt::format("kernel {}: partitions take turns and pass on {}\n", region->number, exchanged(*region));
    for (const ir::Stage& stage : region->stages) {
      const SourcePosition position = sources.position(stage.loop.range);
      text +=
          fmt::format("\n  {}:{}: {}\n", position.path, position.line, sources.lineText(stage.loop.range));
      for (const std::string& effect : stage.effects) text += "    " + effect + '\n';
      if (stage.loop.auxiliary) text += "    * commits the writes that the loop before it put off\n";
      for (const std::string& remark : stage.loop.remarks) text += "    * " + remark + '\n';
    }
    if (region != module.regions.back()) text += '\n';
  }
  return text;
}

}  // namespace fal
