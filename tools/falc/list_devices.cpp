// What `falc devices` starts: the runtime without LLVM.
#include <iostream>

#include "runtime/device/device_list.h"

int main() {
  try {
    std::cout << fal::rt::describeDevices();
  } catch (const std::exception& error) {
    std::cerr << "falc: error: " << error.what() << '\n';
    return 1;
  }
}
