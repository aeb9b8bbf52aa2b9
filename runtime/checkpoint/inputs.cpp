#include "runtime/checkpoint/inputs.h"

#include <filesystem>
#include <fstream>

#include "runtime/base/bytes.h"
#include "runtime/base/checksum.h"

namespace fal::rt {
namespace {

std::string fileNamed(const std::string& path) { return path == "-" ? "/dev/stdin" : path; }

std::pair<uint64_t, int64_t> stampOf(const std::string& path) {
  std::error_code absent;
  return {std::filesystem::file_size(fileNamed(path), absent),
          std::filesystem::last_write_time(fileNamed(path), absent).time_since_epoch().count()};
}

uint32_t checksumOfFile(const std::string& path) {
  std::ifstream file(fileNamed(path), std::ios::binary);
  std::string piece(size_t{1} << 20, '\0');
  uint32_t checksum = 0;
  while (file.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() > 0)
    checksum = checksumOf(std::string_view(piece).substr(0, file.gcount()), checksum);
  return checksum;
}

}  // namespace

void InputFiles::note(const std::string& path) {
  std::error_code absent;
  const auto status = std::filesystem::status(fileNamed(path), absent);
  // Whoever reads it will say what is wrong with these.
  if (!exists(status) || is_directory(status) || files_.count(path) != 0) return;
  if (!is_regular_file(status))
    throw Error((path == "-" ? "standard input" : path) +
                " cannot be read again after a restart; --checkpoint needs a file");
  files_[path] = {stampOf(path), std::async(std::launch::async, checksumOfFile, path)};
}

bool InputFiles::isIntact(const std::string& path) const {
  const auto found = files_.find(path);
  return found != files_.end() && found->second.stamp == stampOf(path);
}

std::function<std::string()> InputFiles::description() const {
  std::map<std::string, File> intact;
  for (const auto& entry : files_)
    if (isIntact(entry.first)) intact.insert(entry);
  return [intact] {
    std::string bytes;
    for (const auto& [path, file] : intact) {
      appendList(path, bytes);
      bytes += bytesOf(&file.stamp.first);
      bytes += bytesOf(&file.checksum.get());
    }
    return bytes;
  };
}

std::string InputFiles::firstChanged(std::string_view described) {
  for (ByteReader reader(described); !reader.empty();) {
    auto path = reader.list<std::string>();
    if (reader.value<uint64_t>() != stampOf(path).first) return path;
    note(path);
    if (reader.value<uint32_t>() != files_.at(path).checksum.get()) return path;
  }
  return "";
}

}  // namespace fal::rt
