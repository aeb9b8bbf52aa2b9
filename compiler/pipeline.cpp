#include "compiler/pipeline.h"

#include <functional>
#include <ostream>
#include <stdexcept>

#include "compiler/ir/dump.h"
#include "compiler/ir/verify.h"
#include "compiler/passes/passes.h"

namespace fal {

bool runPipeline(ir::Module& module, const Sources& sources, const PipelineOptions& options,
                 Diagnostics& diagnostics) {
  using Pass = std::function<void(ir::Module&)>;
  const auto always = [&](const std::string& name, const Pass& pass) {
    pass(module);
    if (options.dump != nullptr) *options.dump << "// after " << name << '\n' << ir::toString(module) << '\n';
    if (const std::string fault = ir::verify(module); !fault.empty())
      throw std::logic_error("after " + name + ": " + fault);
  };
  const auto optimising = [&](const std::string& name, const Pass& pass) {
    if (options.optimise) always(name, pass);
  };

  // What the program means.
  always("the front end", [](ir::Module&) {});
  always("simplify", ir::simplify);
  always("structure-control", ir::structureControl);
  always("simplify", ir::simplify);
  always("bind-edges", ir::bindEdges);
  always("log-changes", ir::logChanges);
  always("lower-domains", ir::lowerDomains);
  always("simplify", ir::simplify);
  always("find-updates", ir::findUpdates);
  always("simplify", ir::simplify);
  ir::checkRaces(module, sources, diagnostics);
  if (diagnostics.hasErrors()) return false;

  // Which loops there are.
  always("group-edges", ir::groupEdges);
  always("bind-edges", ir::bindEdges);
  always("simplify", ir::simplify);
  always("check-foreign-points", ir::checkForeignPoints);
  optimising("respell-offers", ir::respellOffers);
  optimising("push-offers", ir::pushOffers);
  always("defer-writes", ir::deferWrites);
  optimising("pull-sums", ir::pullSums);
  optimising("mark-neighbours", ir::markNeighbours);
  optimising("keep-loops-on-device", ir::keepLoopsOnDevice);
  optimising("structure-control", ir::structureControl);
  optimising("simplify", ir::simplify);
  optimising("fuse-loops", ir::fuseLoops);

  // How each runs.
  always("mark-save-points", [&](ir::Module& each) { ir::markSavePoints(each, options.optimise); });
  always("outline-regions", [&](ir::Module& each) { ir::outlineRegions(each, options.optimise); });
  optimising("infer-frontiers", ir::inferFrontiers);
  optimising("order-fixed-points", ir::orderFixedPoints);
  optimising("tile-sums", ir::tileSums);
  optimising("uncheck-counts", ir::uncheckCounts);
  always("plan-exchanges", ir::planExchanges);
  always("poll-in-steps", ir::pollInSteps);

  // What the printers spell out.
  always("privatise", ir::privatise);
  always("split-stages", [&](ir::Module& each) { ir::splitStages(each, options.optimise); });
  always("expand-updates", ir::expandUpdates);
  always("assign-slots", ir::assignSlots);
  always("resume-steps", ir::resumeSteps);
  always("bind-resources", ir::bindResources);
  always("separate-sections", ir::separateSections);
  always("resume-runs", ir::resumeRuns);
  return true;
}

}  // namespace fal
