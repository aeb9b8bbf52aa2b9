// HostPrinter's launches.
#include <fmt/format.h>

#include "codegen/host_printer.h"

namespace fal::codegen {

using Kind = ir::Binding::Kind;

class HostPrinter::RegionPrinter {
 public:
  RegionPrinter(HostPrinter& host, const ir::Region& region)
      : host_(host), out_(host.out), region_(region), stateType_(regionName(region) + "_state") {}

  /// `resume` is the variable for its save point, if it has any.
  void print(const std::string& resume) {
    out_.line(host_.vocabulary.quote(region_.range));
    out_.open("");
    out_.open("static const std::vector<ExchangePlan> exchanges =");
    for (const ir::ExchangePlan& plan : region_.partitioning.plans) printPlan(plan);
    out_.close(";");
    out_.line("const auto state = std::make_unique<" + stateType_ + ">();");
    for (const ir::StateVar& shared : region_.state)
      if (shared.first)
        out_.line("state->" + host_.variable(shared.var) + " = " + host_.expression(shared.first) + ";");
    out_.open(fmt::format("{}context.run(\"{}\", state.get(), sizeof *state, exchanges,",
                          resume.empty() ? "" : resume + " = ", regionName(region_)));
    for (const ir::Binding& bound : region_.bindings) out_.line(binding(bound) + layout(bound) + ",");
    out_.close(resume.empty() ? ");" : ", " + resume + ");");
    for (const ir::StateVar& shared : region_.state)
      if (shared.result != nullptr)
        out_.line(host_.variable(shared.result) + " = state->" + host_.variable(shared.var) + ";");
    out_.close();
  }

 private:
  std::string numbersOf(const std::vector<ir::Var*>& objects) const {
    std::string text;
    for (const ir::Var* object : objects)
      text += (text.empty() ? "" : ", ") + std::to_string(region_.bindingOf(object));
    return "{" + text + "}";
  }

  bool isInbox(const ir::Var* object) const {
    const auto inbox = region_.partitioning.inboxes.find(object->type.graph);
    return inbox != region_.partitioning.inboxes.end() && inbox->second == object;
  }

  std::string binding(const ir::Binding& bound) {
    if (isInbox(bound.object))
      return host_.variable(bound.object->type.graph) + ".scratch(Binding::Kind::Inbox)";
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
      case Kind::Candidates:
        return object +
               ".scratch(Binding::Kind::" + (bound.stage->frontier->steadyKeys ? "Levels)" : "Candidates)");
      case Kind::Marks: return object + ".scratch(Binding::Kind::Marks)";
      case Kind::InTiles: return tiles("InTiles");
      case Kind::OutTiles: return tiles("OutTiles");
      case Kind::PrivateBags: break;
    }
    return "privateBags(sizeof(" + host_.types.nameOf(*bound.object->type.element) + "))";
  }

  /// What partitions must know of it.
  std::string layout(const ir::Binding& bound) const {
    const ir::Partitioning& partitioning = region_.partitioning;
    const ir::Var* object = bound.object;
    if (bound.kind == Kind::Graph) {
      constexpr const char* reaches[] = {"", ".reaching(Reach::AllPoints)", ".reaching(Reach::AllEdges)"};
      const ir::GraphHolding graph = partitioning.of(object);
      std::string reach = reaches[static_cast<int>(graph.reach)];
      if (!graph.inbound) return reach;
      return reach + ".withInbound(" + partList(ir::partsFor(*graph.inbound, false, true)) + ")";
    }
    if (object->type.kind == ir::TypeKind::Graph)
      return fmt::format(".bySlotsOf({})", region_.bindingOf(object));
    if (!object->type.isPointProperty() && !isInbox(object)) return "";
    return fmt::format(".bySlotsOf({}){}{}", region_.bindingOf(object->type.graph),
                       partitioning.mirrored.count(object) != 0 ? ".withMirrors()" : "",
                       partitioning.patched.count(object) != 0 ? ".withPatches()" : "");
  }

  std::string merge(const ir::Merge& merge) {
    constexpr const char* kinds[] = {"Store", "Flag", "Update", "Partial", "Append", "Union"};
    constexpr const char* operators[] = {"Min", "Max", "Add", "Multiply", "Or", "And", "Xor"};
    const std::string name = host_.variable(merge.var);
    const std::string place = merge.var->type.isObject()
                                  ? std::to_string(region_.bindingOf(merge.var)) + ", 0, 0"
                                  : fmt::format("-1, offsetof({0}, {1}), sizeof({0}::{1})", stateType_, name);
    std::string text = fmt::format("{{Merge::Kind::{}, {}, {}", kinds[static_cast<int>(merge.kind)], place,
                                   scalarType(merge.type));
    if (merge.kind == ir::Merge::Kind::Flag)
      text += ", " + host_.expression(ir::constant(ir::TypeKind::Long, merge.flag));
    if (merge.kind == ir::Merge::Kind::Update || merge.kind == ir::Merge::Kind::Partial) {
      const std::string overflow =
          fmt::format("integer overflow: %lld {} %lld does not fit in '{}'",
                      merge.op == ir::UpdateOp::Add ? '+' : '*', toString(merge.type));
      text += fmt::format(", 0, Merge::Op::{}", operators[static_cast<int>(merge.op)]);
      if (merge.op == ir::UpdateOp::Add || merge.op == ir::UpdateOp::Multiply)
        text += ", &" + host_.site(merge.range, overflow);
    }
    return text + "},  // " + name;
  }

  void printPlan(const ir::ExchangePlan& plan) {
    if (plan.savePoint != 0) return out_.line(fmt::format("atSavePoint({}),", plan.savePoint));
    const char* meeting = plan.overlapped != nullptr ? "Overlapped"
                          : !plan.whyTurns.empty()   ? "InTurns"
                          : plan.meetsBefore         ? "BeforeAndAfter"
                                                     : "After";
    const std::string head =
        fmt::format("{{Meeting::{}, {}, {},", meeting, numbersOf(plan.broadcasts), numbersOf(plan.activated));
    const std::string tail =
        plan.overlapped != nullptr ? fmt::format(", {}}},", region_.bindingOf(plan.overlapped)) : "},";
    if (plan.merges.empty()) return out_.line(head + " {}" + tail);
    out_.open(head);
    for (const ir::Merge& each : plan.merges) out_.line(merge(each));
    out_.close(tail);
  }

  HostPrinter& host_;
  Writer& out_;
  const ir::Region& region_;
  std::string stateType_;
};

void HostPrinter::printLaunch(const ir::Stmt& launch) {
  RegionPrinter(*this, *launch.region).print(list(launch.arguments));
}

void HostPrinter::printSections(const ir::Stmt& stmt) {
  out.line(vocabulary.quote(stmt.range));
  out.open("context.runSections(");
  for (const ir::Stmt& section : stmt.body) {
    out.open("[&]");
    block(section.body);
    out.close(",");
  }
  out.close(");");
}

}  // namespace fal::codegen
