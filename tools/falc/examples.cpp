#include "tools/falc/examples.h"

namespace fal {

const char* examplesOf(std::string_view command) {
  if (command == "run")
    return R"(
EXAMPLES:
  falc run sssp.fal roads.txt --source 1
  falc run -D Weight=int sssp.fal roads.txt --source 1 --output distances.csv
  falc run pagerank.fal web.txt --ranks 4 --profile
  falc run pagerank.fal --help        lists the program's own arguments
)";
  if (command == "build")
    return R"(
EXAMPLES:
  falc build sssp.fal -o sssp && ./sssp roads.txt --source 1
  falc build sssp.fal -o sssp --mpi && mpirun -n 4 ./sssp roads.txt --source 1
)";
  if (command == "emit")
    return R"(
EXAMPLES:
  falc emit sssp.fal -o sssp && cmake -S sssp -B sssp/build && cmake --build sssp/build
  falc emit sssp.fal -o sssp --schedule fpga
)";
  if (command == "generate")
    return R"(
EXAMPLES:
  falc generate sssp.fal -o generated
  falc generate ranking.fal -o generated --library --export rank
In CMake, falc_add_executable and falc_add_library run this command.
)";
  if (command == "check")
    return R"(
EXAMPLES:
  falc check sssp.fal
  falc check -I lib -D Weight=float route.fal
)";
  if (command == "explain")
    return R"(
EXAMPLES:
  falc explain sssp.fal
  falc explain -O0 sssp.fal
)";
  return R"(
EXAMPLES:
  falc run sssp.fal roads.txt --source 1
  falc build sssp.fal -o sssp
  falc explain sssp.fal
  falc graph info roads.txt
)";
}

}  // namespace fal
