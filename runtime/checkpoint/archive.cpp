#include "runtime/checkpoint/archive.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "runtime/base/bytes.h"
#include "runtime/base/checksum.h"
#include "runtime/io/streams/destination.h"

namespace fal::rt {
namespace {

constexpr std::string_view magic = "falc checkpoint\n";
constexpr uint32_t version = 1;

}  // namespace

void writeArchive(const std::string& path, const Entries& entries) {
  Destination file(path);
  file.write(magic);
  file.write(bytesOf(&version));
  uint32_t checksum = 0;
  for (const auto& [name, value] : entries) {
    std::string head;
    appendList(name, head);
    const uint64_t size = value.size();
    head += bytesOf(&size);
    checksum = checksumOf(value, checksumOf(head, checksum));
    file.write(head);
    file.write(value);
  }
  file.write(bytesOf(&checksum));
  file.synchronise();
  file.commit();
}

std::optional<std::string> readArchive(const std::string& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  std::string bytes(std::filesystem::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
    throw Error(path + ": cannot read the checkpoint");
  const size_t head = magic.size() + sizeof version;
  if (bytes.size() < head + sizeof(uint32_t) || bytes.compare(0, magic.size(), magic) != 0)
    throw Error(path + ": this is not a checkpoint of falc");
  ByteReader reader(std::string_view(bytes).substr(magic.size()));
  if (const auto found = reader.value<uint32_t>(); found != version)
    throw Error(fmt::format("{}: the checkpoint has version {}, which needs a later falc", path, found));
  const uint32_t checksum = checksumOf(reader.take(bytes.size() - head - sizeof checksum));
  if (reader.value<uint32_t>() != checksum)
    throw Error(path + ": the checkpoint is damaged: its checksum is wrong");
  bytes.resize(bytes.size() - sizeof checksum);
  return std::move(bytes.erase(0, head));
}

Entries entriesOf(std::string_view archive) {
  Entries entries;
  for (ByteReader reader(archive); !reader.empty();) {
    std::string& value = entries[reader.list<std::string>()];
    value = reader.list<std::string>();
  }
  return entries;
}

}  // namespace fal::rt
