// `falc graph`: describes, converts, generates and partitions graph files.
#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <list>

#include "runtime/io/write/writers.h"
#include "tools/graph/generate.h"
#include "tools/graph/info.h"
#include "tools/graph/partition.h"

namespace fal {
namespace {

void addThreads(CLI::App& command) {
  command.add_option_function<int>("--threads", omp_set_num_threads, "Cores to use (default: all)")
      ->check(CLI::Range(1, 4096));
}

std::shared_ptr<GraphSource> addSource(CLI::App& command, const std::string& name) {
  auto source = std::make_shared<GraphSource>();
  rt::ReadOptions& options = source->options;
  command.add_option(name, source->path, "A graph in any format, or - for standard input")->required();
  command.add_flag("--undirected", options.undirected, "Read the edges as undirected");
  command.add_flag("--simple", options.simple, "Drop loops and parallel edges");
  command.add_option("--format", options.format, "The format, where name and content leave it open");
  command.add_option("--columns", options.columns, "SRC,DST[,WEIGHT], by name or by number from 1");
  const auto setType = [source](const std::string& type) {
    source->weightType = weightTypesByName().at(type);
  };
  command
      .add_option_function<std::string>("--weights", setType,
                                        "Their type (default: the narrowest that is exact)")
      ->check(CLI::IsMember(weightTypesByName()));
  addThreads(command);
  return source;
}

void addInfoCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("info", "Describe a graph");
  command.callback([source = addSource(command, "FILE")] {
    rt::Destination to("-");
    to.write(describeGraph(*source));
    to.commit();
  });
}

void addConvertCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("convert", "Write a graph in the format of OUT's extension");
  const auto source = addSource(command, "IN");
  const auto path = std::make_shared<std::string>();
  command.add_option("OUT", *path, ".falg loads fastest; - is an edge list on standard output")->required();
  command.callback([=] {
    rt::Destination to(*path);
    rt::writeGraph(to, source->read().graph);
    to.commit();
  });
}

void addGenerateCommand(CLI::App& app) {
  struct Recipe {
    std::string shape;
    int scale = 0;
    std::vector<std::string> paths;
    uint64_t seed = 1;
    bool unweighted = false;
    bool shuffled = false;
  };
  const auto recipe = std::make_shared<Recipe>();
  CLI::App& command = *app.add_subcommand("generate", "Make a seeded graph with no loops or parallel edges");
  command
      .add_option("SHAPE", recipe->shape, "social, uniform, web, road or mesh, each also after 'directed-'")
      ->required();
  command.add_option("SCALE", recipe->scale, "The graph has 2^SCALE points")
      ->required()
      ->check(CLI::Range(1, 30));
  command.add_option("OUT", recipe->paths, "Files, each in the format of its extension")->required();
  command.add_option("--seed", recipe->seed, "Equal seeds give equal graphs (default: 1)");
  command.add_flag("--unweighted", recipe->unweighted, "Give the edges no weights");
  command.add_flag("--shuffle", recipe->shuffled, "Number the points in a random order");
  addThreads(command);
  command.callback([=] {
    std::list<rt::Destination> files(recipe->paths.begin(), recipe->paths.end());
    const rt::Topology graph =
        generateGraph(recipe->shape, recipe->scale, recipe->seed, !recipe->unweighted, recipe->shuffled);
    for (rt::Destination& to : files) {
      rt::writeGraph(to, graph);
      to.commit();
    }
  });
}

void addPartitionCommand(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("partition", "Deal a graph's points out, and report cut, mirrors and balance");
  const auto source = addSource(command, "FILE");
  const auto request = std::make_shared<PartitionRequest>();
  command.add_option("--parts", request->parts, "How many (default: those of the part file)")
      ->check(CLI::Range(1, mostParts));
  command.add_option("--partition", request->method,
                     "auto, metis, range, or a part file to assess (default: auto)");
  command.add_option("-o,--output", request->output, "Write a part file, as gpmetis does");
  command.callback([=] {
    rt::Destination to("-");
    std::string unreadable;
    to.write(partitionGraph(source->readWithAnyWeights(unreadable).graph, *request));
    to.commit();
  });
}

int run(int argc, char** argv) {
  CLI::App app("Describes, converts, generates and partitions graph files.", "falc graph");
  app.require_subcommand(1);
  addInfoCommand(app);
  addConvertCommand(app);
  addGenerateCommand(app);
  addPartitionCommand(app);
  std::string message;
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    message = fmt::format("{}; see 'falc graph --help'", error.what());
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  fmt::print(stderr, "falc graph: error: {}\n", message);
  return 1;
}

}  // namespace
}  // namespace fal

int main(int argc, char** argv) { return fal::run(argc, argv); }
