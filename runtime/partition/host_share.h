// How the ranks on one host share out its cores and devices.
#pragma once

#include "runtime/comm/transport.h"
#include "runtime/device/opencl.h"

namespace fal::rt {

/// Keeps this rank, and the threads that it starts from now on, to its share of the cores that it may use.
/// Gives how many that is. A collective.
int takeShareOfCores(Transport& transport);

/// The devices that `--device` names. Those of a kind are dealt out to the ranks; a list is each rank's own.
std::vector<cl::Device> takeShareOfDevices(const std::string& choice, int threads, std::string_view kernels,
                                           const Transport& transport);

}  // namespace fal::rt
