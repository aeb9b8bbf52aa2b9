#include "runtime/program/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>
#include <limits>
#include <set>
#include <type_traits>

#include "runtime/base/error.h"
#include "runtime/base/text.h"

namespace fal::rt {
namespace {

/// Reads all of `text` as a T. As in Fal, `inf` is an integer type's largest value.
template <class T>
std::optional<T> readNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  if constexpr (std::is_integral_v<T>) {
    if (text == "inf" || text == "INF") return std::numeric_limits<T>::max();
    if (std::is_signed_v<T> && (text == "-inf" || text == "-INF")) return -std::numeric_limits<T>::max();
  }
  const std::optional<T> value = parseExactly<T>(text);
  return value && !std::isnan(*value) ? value : std::nullopt;
}

template <class T>
T number(const std::string& option, const std::string& text, T least = std::numeric_limits<T>::lowest(),
         T most = std::numeric_limits<T>::max()) {
  const std::optional<T> value = readNumber<T>(text);
  std::string wanted;
  if constexpr (std::is_integral_v<T>) {
    if (value && *value >= least && *value <= most) return *value;
    wanted = "a whole number from " + std::to_string(least) + " to " + std::to_string(most);
  } else {
    if (value) return *value;
    wanted = std::is_same_v<T, float> ? "a number that fits a float" : "a number that fits a double";
  }
  throw Error(option + " takes " + wanted + ", not '" + text + "'");
}

/// Reads `4096`, `256M`, `1.5g`, `2GB` or `2 GiB`, all in powers of 1024.
size_t byteCount(const std::string& option, const std::string& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lowerCase(trimmed(text.substr(digits)));
  double scale = unit.empty() || unit == "b" ? 1 : 0;
  double power = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    power *= 1024;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") scale = power;
  }
  const double bytes = readNumber<double>(std::string_view(text).substr(0, digits)).value_or(0) * scale;
  if (bytes < 1 || bytes > 0x1p60)
    throw Error(option + " takes a size such as 256M or 2G, not '" + text + "'");
  return static_cast<size_t>(bytes);
}

bool isNumber(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::Scalar && parameter.type != ScalarType::Point;
}

Argument toArgument(const Parameter& parameter, const std::string& option, const std::string& text) {
  if (!isNumber(parameter)) return text;
  return withType(parameter.type, [&](auto zero) -> Argument {
    // A Bool is a switch, and never comes here.
    using T = std::conditional_t<std::is_same_v<decltype(zero), bool>, int, decltype(zero)>;
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double,
                                    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;
    return static_cast<Wide>(number<T>(option, text));
  });
}

const char* valueName(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::File) return "FILE";
  if (parameter.kind == Parameter::Kind::Text) return "TEXT";
  if (parameter.type == ScalarType::Point) return "ID";
  return isReal(parameter.type) ? "NUMBER" : "INT";
}

std::string positionalName(const Parameter& parameter) {
  std::string name = parameter.name;
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

const char* orEmpty(const char* text) { return text ? text : ""; }

class Parser {
 public:
  explicit Parser(const Interface& interface)
      : typedMain_(interface.typedMain), app_(orEmpty(interface.help), interface.name) {
    for (const Parameter& parameter : interface.parameters)
      if (parameter.kind != Parameter::Kind::File) ownNames_.insert(optionName(parameter));
    app_.set_help_flag();
    app_.get_formatter()->column_width(34);
    app_.option_defaults()->take_last();

    result_.arguments.resize(interface.parameters.size());
    for (size_t i = 0; i < interface.parameters.size(); ++i)
      addParameter(interface.parameters[i], result_.arguments[i]);
    addSharedOptions();
  }

  std::optional<CommandLine> parse(int argc, char** argv) {
    std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (!typedMain_) {
      // mpirun gives a program of `falc run` the name of its file in the cache.
      result_.words = {argc > 0 && !endsWith(argv[0], ".falc") ? argv[0] : app_.get_name()};
      words = takeSharedOptions(words);
    }
    std::reverse(words.begin(), words.end());  // CLI11 takes them from the back.
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      std::cout << app_.help() << std::flush;
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw Error(describe(error) + "; --help lists the arguments");
    }
    if (!typedMain_ && result_.options.repeat != 1)
      throw Error("--repeat needs a typed main, whose inputs can be restored between runs");
    const RunOptions& options = result_.options;
    if (options.checkpoint.empty() && options.checkpointSeconds != RunOptions().checkpointSeconds)
      throw Error("--checkpoint-every needs --checkpoint DIR, the folder to save in");
    if (!options.checkpoint.empty() && options.repeat != 1)
      throw Error("--checkpoint and --repeat exclude each other");
    return result_;
  }

 private:
  bool isFree(const std::string& name) const { return ownNames_.count(name) == 0; }

  /// A misspelt option also leaves a required one missing; the spelling is what to report.
  std::string describe(const CLI::ParseError& error) const {
    for (const std::string& word : app_.remaining())
      if (word != "--") return "unexpected argument '" + word + "'";
    return error.what();
  }

  void addParameter(const Parameter& parameter, Argument& argument) {
    if (isNumber(parameter) && parameter.type == ScalarType::Bool) return addSwitch(parameter, argument);
    const std::string name =
        parameter.kind == Parameter::Kind::File ? positionalName(parameter) : optionName(parameter);
    CLI::Option* option = app_.add_option_function<std::string>(
        name, [&, name](const std::string& text) { argument = toArgument(parameter, name, text); },
        orEmpty(parameter.help));
    option->type_name(valueName(parameter));
    if (parameter.fallback)
      option->default_str(parameter.fallback);
    else
      option->required();
  }

  void addSwitch(const Parameter& parameter, Argument& argument) {
    std::string names = optionName(parameter);
    const std::string negation = "--no-" + names.substr(2);
    if (isFree(negation)) names += ",!" + negation;
    std::string help = orEmpty(parameter.help);
    if (parameter.fallback)
      help += (help.empty() ? "(default: " : " (default: ") + std::string(parameter.fallback) + ")";
    else
      argument = int64_t{0};
    app_.add_flag_function(
            names, [&](int64_t votes) { argument = int64_t{votes > 0}; }, help)
        ->take_last();
  }

  void addSharedOptions() {
    app_.option_defaults()->group("Options of every Fal program");
    RunOptions& options = result_.options;
    addText("--device", "WHICH", options.device,
            "cpu, gpu, fpga, all, or numbers from 'falc devices', as in 0,2");
    addCount("--threads", options.devices.threads, mostThreads, "cores for a CPU device and for loading");
    addText("--partition", "HOW", options.partitions.method,
            "auto, metis, range, or a file with each point's part");
    addSize("--device-memory", options.devices.memoryLimit,
            "use no more than this on a device, as in 256M; larger inputs stream through it");
    addText("--schedule", "CLASS", options.devices.schedule, "use the kernels for a cpu, a gpu or an fpga");
    addText("--kernel-binary", "FILE", options.devices.kernelBinary,
            "kernels that were compiled ahead of time");
    addFlag("--undirected", options.undirected, "read the edges as undirected");
    addFlag("--simple", options.simple, "drop loops and parallel edges");
    addText("--format", "NAME", options.format,
            "the graph's format, where its name and content leave it open");
    addText("--columns", "SRC,DST[,WEIGHT]", options.columns,
            "a table's columns, by name or by number from 1");
    addText("--output", "FILE", options.output, "write the results here; the extension chooses the format");
    addText("--checkpoint", "DIR", options.checkpoint, "save the state here, and go on from the last save");
    addSeconds("--checkpoint-every", options.checkpointSeconds, "between two saves (default: 300)");
    addCount("--repeat", options.repeat, 1000000, "run main N times, and write the results once");
    addText("--stats", "FILE", options.stats, "write times and counts as JSON");
    addFlag("--profile", options.profile,
            "print the time, edges and bytes sent of each source line on stderr");
    addText("--trace", "FILE", options.trace,
            "write a timeline of kernels, transfers and messages, for Perfetto");
    const char* help = !isFree("--help") ? "-h" : typedMain_ ? "-h,--help" : "--help";
    app_.set_help_flag(help, "print this text");

    app_.option_defaults()->group("Options for testing");
    addCount("--partitions", options.partitions.count, 4096, "split the graph into N partitions");
    addFlag("--shuffle-slots", options.partitions.shuffleSlots, "keep the points in a random order");
    addFlag("--queued-rounds", options.devices.queuedRounds,
            "launch each round by itself, as on devices other than CPUs");
    addFlag("--copy-buffers", options.devices.copyBuffers,
            "copy arrays to a CPU device, as to other devices");
    addCount("--stop-after-saves", options.stopAfterSaves, 1000000, "stop as on SIGTERM after N checkpoints");
    addSize("--largest-buffer", options.devices.largestBuffer, "lower the limit on one array of a device");
    addSize("--largest-message", options.largestMessage, "lower the limit on one MPI message");
  }

  void addText(const std::string& name, const char* value, std::string& target, const char* help) {
    if (isFree(name)) app_.add_option(name, target, help)->type_name(value);
  }

  void addCount(const std::string& name, int& target, int most, const char* help) {
    const auto store = [&target, name, most](const std::string& text) {
      target = number(name, text, 1, most);
    };
    if (isFree(name)) app_.add_option_function<std::string>(name, store, help)->type_name("N");
  }

  void addSeconds(const std::string& name, double& target, const char* help) {
    const auto store = [&target, name](const std::string& text) {
      target = readNumber<double>(text).value_or(-1);
      if (target < 0) throw Error(name + " takes a number of seconds, not '" + text + "'");
    };
    if (isFree(name)) app_.add_option_function<std::string>(name, store, help)->type_name("SECONDS");
  }

  void addSize(const std::string& name, size_t& target, const char* help) {
    const auto store = [&target, name](const std::string& text) { target = byteCount(name, text); };
    if (isFree(name)) app_.add_option_function<std::string>(name, store, help)->type_name("BYTES");
  }

  void addFlag(const std::string& name, bool& target, const char* help) {
    if (isFree(name)) app_.add_flag(name, target, help);
  }

  /// Gives the shared options with their values, and leaves every other word to a classic `main`.
  std::vector<std::string> takeSharedOptions(const std::vector<std::string>& words) {
    std::vector<std::string> shared;
    auto word = words.begin();
    for (; word != words.end() && *word != "--"; ++word) {
      const std::string name = word->substr(0, word->find('='));
      const CLI::Option* option = startsWith(name, "--") ? app_.get_option_no_throw(name) : nullptr;
      (option ? shared : result_.words).push_back(*word);
      const bool valueFollows = option && option->get_items_expected_min() > 0 && name == *word;
      if (valueFollows && word + 1 != words.end()) shared.push_back(*++word);
    }
    result_.words.insert(result_.words.end(), word, words.end());
    return shared;
  }

  bool typedMain_;
  CLI::App app_;
  /// The options that the program's parameters claim, which win over the shared ones.
  std::set<std::string> ownNames_;
  CommandLine result_;
};

}  // namespace

std::string optionName(const Parameter& parameter) {
  std::string name = parameter.name;
  std::replace(name.begin() + std::min(name.find_first_not_of('_'), name.size()), name.end(), '_', '-');
  return "--" + name;
}

std::optional<CommandLine> parseCommandLine(const Interface& interface, int argc, char** argv) {
  return Parser(interface).parse(argc, argv);
}

}  // namespace fal::rt
