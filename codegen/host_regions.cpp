// HostPrinter's launches.
#include <fmt/format.h>

#include "codegen/host_printer.h"

namespace fal::codegen {

class HostPrinter::RegionPrinter {
 public:
  explicit RegionPrinter(HostPrinter& host) : host_(host) {}
  std::string binding(const ir::Binding& bound);

 private:
  HostPrinter& host_;
};

std::string HostPrinter::RegionPrinter::binding(const ir::Binding& bound) {
  using Kind = ir::Binding::Kind;
  const std::string object = host_.variable(bound.object);
  const auto tiles = [&](const char* kind) {
    return fmt::format("{}.scratch(Binding::Kind::{}, sizeof({}))", object, kind,
                       host_.types.nameOf(bound.stage->tiles->total->type));
  };
  switch (bound.kind) {
    case Kind::Graph: return object + ".bind(" + partList(bound.parts) + ")";
    case Kind::Reads: return "reads(" + object + ")";
    case Kind::Writes: return "writes(" + object + ")";
    case Kind::Grows: return "grows(" + object + ")";
    case Kind::Candidates: return object + ".scratch(Binding::Kind::Candidates)";
    case Kind::Marks: return object + ".scratch(Binding::Kind::Marks)";
    case Kind::InTiles: return tiles("InTiles");
    case Kind::OutTiles: return tiles("OutTiles");
    case Kind::PrivateBags: break;
  }
  return "privateBags(sizeof(" + host_.types.nameOf(*bound.object->type.element) + "))";
}

void HostPrinter::printLaunch(const ir::Region& region) {
  out.line(vocabulary.quote(region.range));
  out.open("");
  out.line("const auto state = std::make_unique<" + regionName(region) + "_state>();");
  for (const ir::StateVar& shared : region.state)
    if (shared.first) out.line("state->" + variable(shared.var) + " = " + expression(shared.first) + ";");
  out.open(fmt::format("context.run(\"{}\", state.get(), sizeof *state,", regionName(region)));
  for (const ir::Binding& bound : region.bindings) out.line(RegionPrinter(*this).binding(bound) + ",");
  out.close(");");
  for (const ir::StateVar& shared : region.state)
    if (shared.result != nullptr)
      out.line(variable(shared.result) + " = state->" + variable(shared.var) + ";");
  out.close();
}

}  // namespace fal::codegen
