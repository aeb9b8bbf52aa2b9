// The Khronos bindings, set for OpenCL 1.2 and exceptions.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>
#include <vector>

namespace fal::rt {

/// A failed OpenCL call in the user's terms.
std::string describe(const cl::Error& error);

}  // namespace fal::rt
