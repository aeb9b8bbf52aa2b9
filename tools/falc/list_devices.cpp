// What `falc devices` starts: the runtime without LLVM.
#include <iostream>

#include "runtime/device/device_list.h"

int main(int argc, char** argv) {
  if (argc > 1) {
    const std::string word = argv[1];
    if (word != "--help" && word != "-h") {
      std::cerr << "falc: error: 'falc devices' takes no arguments\n";
      return 1;
    }
    std::cout << "Lists the OpenCL devices, numbered as --device takes them.\n\nEXAMPLES:\n  falc devices\n"
                 "  falc run sssp.fal roads.txt --source 1 --device 0,2\n";
    return 0;
  }
  try {
    std::cout << fal::rt::describeDevices();
  } catch (const std::exception& error) {
    std::cerr << "falc: error: " << error.what() << '\n';
    return 1;
  }
}
