// Calls the functions of ranking.fal on a graph from a file, and on one from arrays.
#include <iostream>

#include "ranking.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: app GRAPH\n";
    return 1;
  }
  try {
    falc::Runtime runtime;

    const auto trails = falc::Graph::read(runtime, argv[1]);
    std::vector<double> score;
    const falc::Point best = ranking::rank(runtime, trails, score);
    std::cout << "most walks end at " << trails.id(best) << '\n';

    const std::vector<falc::Point> sources = {0, 1, 3, 2};
    const std::vector<falc::Point> targets = {2, 2, 2, 0};
    const auto star = falc::Graph::fromEdges(runtime, 4, sources, targets);
    score.clear();
    std::cout << "the hub is point " << ranking::rank(runtime, star, score, 50) << '\n';
  } catch (const falc::Error& error) {
    std::cerr << "app: " << error.what() << '\n';
    return 1;
  }
}
