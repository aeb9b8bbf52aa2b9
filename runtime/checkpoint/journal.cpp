#include "runtime/checkpoint/journal.h"

#include <unistd.h>

#include <cstring>

#include "runtime/base/bytes.h"
#include "runtime/base/checksum.h"

namespace fal::rt {

template <class Visitor>
void Journal::readPieces(Visitor visit) {
  std::rewind(file_.get());
  std::string piece(size_t{1} << 20, '\0');
  for (uint64_t left = size_, count = 0; left > 0; left -= count) {
    count = std::fread(piece.data(), 1, std::min<uint64_t>(left, piece.size()), file_.get());
    if (count == 0) throw Error(path_ + ": the checkpoint is damaged: its copy of the results is cut off");
    visit(std::string_view(piece).substr(0, count));
  }
}

Journal::Journal(std::string path, std::string_view mark, Output& output)
    : path_(std::move(path)), output_(output), file_(std::fopen(path_.c_str(), "a+e"), std::fclose) {
  check(file_ != nullptr);
  if (ByteReader reader(mark); !reader.empty()) {
    size_ = reader.value<uint64_t>();
    readPieces([&](std::string_view piece) { checksum_ = checksumOf(piece, checksum_); });
    if (checksum_ != reader.value<uint32_t>())
      throw Error(path_ + ": the checkpoint is damaged: its copy of the results has a wrong checksum");
    readPieces([&](std::string_view piece) { output.repeat(piece); });
    output.setProgress(reader.list<std::string>());
  }
  check(ftruncate(fileno(file_.get()), static_cast<off_t>(size_)) == 0 &&
        std::fseek(file_.get(), 0, SEEK_END) == 0);
  output.copyTo([this](std::string_view bytes) {
    check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
    size_ += bytes.size();
    checksum_ = checksumOf(bytes, checksum_);
  });
}

Journal::~Journal() { output_.copyTo(nullptr); }

std::string Journal::mark() {
  check(std::fflush(file_.get()) == 0);
  std::string bytes(bytesOf(&size_));
  appendList(output_.progress(), bytes += bytesOf(&checksum_));
  return bytes;
}

void Journal::synchronise() const { check(fdatasync(fileno(file_.get())) == 0); }

void Journal::check(bool succeeded) const {
  if (!succeeded) throw Error(path_ + ": cannot write: " + std::strerror(errno));
}

}  // namespace fal::rt
