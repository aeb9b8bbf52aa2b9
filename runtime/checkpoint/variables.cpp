#include "runtime/checkpoint/variables.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"
#include "runtime/program/containers.h"
#include "runtime/program/session.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {
namespace {

std::string entryOf(const Saved& variable) { return std::string("$") + variable.name; }

/// The files that a FILE* variable may name, by number.
std::vector<FILE*> standardFiles() { return {nullptr, stdin, stdout, stderr}; }

/// Gives all files by number. Those that are written are safe on the disk as far as they have come.
std::vector<FILE*> saveFiles(Session& session, std::string& bytes) {
  std::vector<FILE*> files = standardFiles();
  const long read = session.readsStandardInput ? std::ftell(stdin) : -1;
  bytes += bytesOf(&read);
  for (const auto& [file, path] : session.openFiles) {
    const int flags = fcntl(fileno(file), F_GETFL);
    const bool writes = (flags & O_ACCMODE) != O_RDONLY;
    if (writes && (std::fflush(file) != 0 || (fdatasync(fileno(file)) != 0 && errno != EINVAL)))
      throw Error("cannot write " + path + ": " + std::strerror(errno));
    struct stat status {};
    fstat(fileno(file), &status);
    const long places[] = {std::ftell(file), writes && S_ISREG(status.st_mode) ? status.st_size : -1};
    appendList(path, bytes);
    appendList(std::string(!writes ? "r" : places[1] < 0 || (flags & O_APPEND) != 0 ? "a+" : "r+"), bytes);
    bytes += bytesOf(places, 2);
    files.push_back(file);
  }
  return files;
}

std::vector<FILE*> restoreFiles(Session& session, ByteReader reader) {
  session.abandonFiles();
  std::vector<FILE*> files = standardFiles();
  const auto read = reader.value<long>();
  session.readsStandardInput = read >= 0;
  if (read >= 0 && session.leads()) std::fseek(stdin, read, SEEK_SET);
  while (!reader.empty()) {
    const auto path = reader.list<std::string>();
    FILE* file = files.emplace_back(Context(session).open(path, reader.list<std::string>()));
    const auto place = reader.value<long>();
    const auto size = reader.value<long>();
    if (file == nullptr) throw Error("cannot open " + path + " again: " + std::strerror(errno));
    if (!session.leads()) continue;
    // What was written after the checkpoint will be written again.
    if (size >= 0 && (lseek(fileno(file), 0, SEEK_END) < size || ftruncate(fileno(file), size) != 0))
      throw Error(path + " has lost what the program had written to it at the checkpoint");
    if (place >= 0) std::fseek(file, place, SEEK_SET);
  }
  return files;
}

void saveGraph(Graph& graph, Session& session, const std::function<bool(const std::string&)>& isIntact,
               std::string& bytes) {
  const std::optional<GraphOrigin>& origin = graph.data()->origin;
  const bool follows = session.transport->shared(session.leads() && origin && isIntact(origin->path));
  bytes += bytesOf(&follows);
  if (!follows) return graph.data()->save(bytes);
  appendList(origin->path, bytes);
  appendList(origin->steps, bytes);
  bytes += bytesOf(&origin->ratings);
}

/// `known` are graphs that need not be made again.
void restoreGraph(Graph& graph, Session& session, ByteReader reader,
                  std::vector<std::shared_ptr<GraphData>>& known) {
  if (!reader.value<bool>())
    return graph.become(GraphData::restored(reader, *session.transport, session.stats));
  GraphOrigin origin;
  origin.path = reader.list<std::string>();
  origin.steps = reader.list<std::string>();
  origin.ratings = reader.value<bool>();
  const auto leadsThere = [&](const std::shared_ptr<GraphData>& data) {
    return data->origin && data->origin->path == origin.path && data->origin->ratings == origin.ratings &&
           startsWith(origin.steps, data->origin->steps) &&
           (graph.weightType() == ScalarType::None || graph.weightType() == data->header().weightType);
  };
  const auto found = std::find_if(known.rbegin(), known.rend(), leadsThere);
  graph.become(found != known.rend() ? *found
                                     : session.load(origin.path, graph.weightType(), origin.ratings));
  for (const char step : origin.steps.substr(graph.data()->origin->steps.size()))
    graph.transform(static_cast<GraphOrigin::Step>(step));
  known.push_back(graph.data());
}

}  // namespace

void saveVariables(Session& session, std::initializer_list<Saved> variables,
                   const std::function<bool(const std::string&)>& isIntact, Entries& entries) {
  const std::vector<FILE*> files = saveFiles(session, entries["files"]);
  for (const Saved& variable : variables) {
    std::string& bytes = entries[entryOf(variable)];
    if (variable.graph != nullptr) saveGraph(*variable.graph, session, isIntact, bytes);
    if (variable.store != nullptr) variable.store->save(bytes);
    if (variable.text != nullptr) bytes = *variable.text;
    if (variable.plain != nullptr)
      bytes.assign(static_cast<const char*>(variable.plain), variable.plainBytes);
    if (variable.file != nullptr) {
      const uint64_t number =
          (std::find(files.begin(), files.end(), *variable.file) - files.begin()) % files.size();
      bytes = bytesOf(&number);
    }
    if (!session.leads()) bytes = std::string();
  }
}

void restoreVariables(Session& session, std::initializer_list<Saved> variables, const Entries& entries) {
  const auto isVariable = [](const auto& entry) { return entry.first[0] == '$'; };
  const auto isThere = [&](const Saved& variable) { return entries.count(entryOf(variable)) != 0; };
  if (static_cast<size_t>(std::count_if(entries.begin(), entries.end(), isVariable)) != variables.size() ||
      !std::all_of(variables.begin(), variables.end(), isThere))
    throw Error(
        "the checkpoint holds other variables than this build of the program; was only one built with -O0?");

  const std::vector<FILE*> files = restoreFiles(session, ByteReader(entries.at("files")));
  std::vector<std::shared_ptr<GraphData>> known;
  for (const Saved& variable : variables)
    if (variable.graph != nullptr) known.push_back(variable.graph->data());
  // Properties follow the size of their graphs.
  for (const Saved& variable : variables)
    if (variable.graph != nullptr)
      restoreGraph(*variable.graph, session, ByteReader(entries.at(entryOf(variable))), known);
  for (const Saved& variable : variables) {
    const std::string& bytes = entries.at(entryOf(variable));
    ByteReader reader(bytes);
    if (variable.store != nullptr) variable.store->restore(reader);
    if (variable.text != nullptr) *variable.text = bytes;
    if (variable.plain != nullptr) reader.copyTo(variable.plain, variable.plainBytes);
    if (variable.file != nullptr) *variable.file = files.at(reader.value<uint64_t>());
  }
}

}  // namespace fal::rt
