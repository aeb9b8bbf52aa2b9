#include "compiler/ir/region.h"
#include "compiler/passes/build.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/resumable.h"

namespace fal::ir {

void resumeSteps(Module& module) {
  for (const auto& region : module.regions) {
    Function& step = region->step;
    step.result = TypeKind::Int;
    step.parameters = {module.newVar("after", TypeKind::Int)};
    step.body = resumable(std::move(step.body), step.parameters.front());
    step.body.push_back(returning(intConstant(0)));
  }
}

}  // namespace fal::ir
