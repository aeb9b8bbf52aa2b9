// `falc tune`: measures a device, and saves the sizes that suit it.
#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "runtime/device/device_list.h"
#include "stdlib/dense/engine/tuning.h"
#include "tools/tune/probes.h"
#include "tools/tune/workload.h"

namespace fal::tune {
namespace {

struct Options {
  std::string device;
  rt::DeviceOptions use;
  std::vector<std::string> parts = {"measure", "graph", "dense"};
  int scale = 0;
  bool quick = false;

  int graphScale() const { return scale > 0 ? scale : quick ? 14 : 22; }
  bool wants(const std::string& part) const { return std::count(parts.begin(), parts.end(), part) != 0; }
};

void searchAndReport(const rt::TuningSearch& job, rt::Tuning& tuning) {
  const rt::SearchResult result = rt::search(job, tuning);
  fmt::print("\n{}: the defaults take {:.2f} times as long as the best found\n", job.title,
             result.defaultSeconds / result.tunedSeconds);
  for (const rt::TunedParameter& parameter : job.parameters)
    fmt::print("  {:28}{:8}  (default {})\n", parameter.name, tuning.value(parameter.name, 0),
               parameter.choices.front());
}

void tuneDevice(const cl::Device& handle, const Options& options) {
  const std::vector<cl::Device> all = rt::chooseDevices("all", options.use.threads);
  const auto number = std::find(all.begin(), all.end(), handle) - all.begin();
  if (rt::classOf(handle) == rt::Schedule::Fpga)
    throw rt::Error(
        fmt::format("device {} is an FPGA, whose kernels are fixed when its binary is built", number));
  rt::Device device(handle, options.use);
  fmt::print("Device {}: {}, with the {} schedule\n\n", number, device.name(), rt::nameOf(device.schedule()));
  if (options.wants("measure")) printMeasurements(device, options.quick);
  if (options.wants("graph")) {
    Workload workload(device,
                      {"--device", std::to_string(number), "--schedule", rt::nameOf(device.schedule())},
                      options.graphScale());
    searchAndReport(workload.search(), device.tuning());
  }
  if (options.wants("dense"))
    for (const rt::TuningSearch& job : rt::denseSearches(device)) searchAndReport(job, device.tuning());
  if (options.wants("graph") || options.wants("dense"))
    fmt::print("\nSaved in {}\n", device.tuning().save().string());
}

int run(int argc, char** argv) {
  Options options;
  options.use.threads = omp_get_num_procs();
  CLI::App app("Measures a device, and saves the sizes that suit it for later runs.", "falc tune");
  app.add_option("--device", options.device, "cpu, gpu, all or numbers such as 0,2 (default: the best)");
  app.add_option("--schedule", options.use.schedule, "Tune another device class's kernels")
      ->check(CLI::IsMember({"cpu", "gpu"}));
  app.add_option("--only", options.parts, "Some of the parts, with commas between")
      ->delimiter(',')
      ->check(CLI::IsMember(options.parts));
  app.add_option("--scale", options.scale, "The graphs have 2^SCALE points (default: 22, or 14 with --quick)")
      ->check(CLI::Range(6, 28));
  app.add_flag("--quick", options.quick, "Measure briefly, on small inputs: a rough answer");
  app.footer("Examples:\n  falc tune --device gpu\n  falc tune --quick");
  std::string message;
  try {
    app.parse(argc, argv);
    // The searches take a while, so each line appears when it is known.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    for (const cl::Device& device : rt::chooseDevices(options.device, options.use.threads))
      tuneDevice(device, options);
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    message = fmt::format("{}; see 'falc tune --help'", error.what());
  } catch (const cl::Error& error) {
    message = rt::describe(error);
  } catch (const std::exception& error) {
    message = error.what();
  }
  fmt::print(stderr, "falc tune: error: {}\n", message);
  return 1;
}

}  // namespace
}  // namespace fal::tune

int main(int argc, char** argv) { return fal::tune::run(argc, argv); }
