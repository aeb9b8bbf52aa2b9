// A library's functions as C++.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/module.h"

namespace fal {

/// Takes a finished module for each function. Gives the text of each file by its path: NAME.cpp,
/// include/NAME.h and the kernels that the first includes.
std::map<std::string, std::string> generateLibrary(const std::string& name,
                                                   const std::vector<std::unique_ptr<ir::Module>>& modules,
                                                   const Sources& sources);

}  // namespace fal
