// A function of a library as the entry of a module.
#pragma once

#include "compiler/sema/context.h"

namespace fal::sema {

/// Makes the function's parameters the module's, calls it, and hands back what the C++ caller is to get.
void lowerExported(Context& context, const ast::Function& function);

}  // namespace fal::sema
