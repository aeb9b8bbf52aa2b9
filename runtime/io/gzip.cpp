// Gzip goes through zlib itself, because libarchive does not compare its checksums.
#include <zlib.h>

#include <algorithm>
#include <climits>

#include "runtime/base/error.h"
#include "runtime/io/byte_source.h"

namespace fal::rt {
namespace {

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(const Package& package, std::shared_ptr<const Package> owner)
      : package_(package), owner_(std::move(owner)) {
    constexpr int gzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;

  size_t read(char* to, size_t bytes) override {
    const auto room = static_cast<uInt>(std::min<size_t>(bytes, UINT_MAX));
    stream_.next_out = static_cast<Bytef*>(static_cast<void*>(to));
    stream_.avail_out = room;
    while (room > 0 && stream_.avail_out == room && (inMember_ || findMember())) {
      refill();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      inMember_ = status != Z_STREAM_END;
      if (status == Z_BUF_ERROR) package_.refuse("it ends too early");
      if (status != Z_OK && status != Z_STREAM_END) package_.refuse(cause());
    }
    return room - stream_.avail_out;
  }

 private:
  bool refill() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = static_cast<Bytef*>(static_cast<void*>(block_.data()));
    stream_.avail_in = static_cast<uInt>(package_.readAt(offset_, block_.data(), block_.size()));
    offset_ += stream_.avail_in;
    return stream_.avail_in > 0;
  }

  /// Members follow each other, and a tape's zeros may follow them.
  bool findMember() {
    for (; refill(); ++stream_.next_in, --stream_.avail_in) {
      if (*stream_.next_in != 0) return inflateReset(&stream_) == Z_OK;
    }
    return false;
  }

  std::string cause() const {
    const std::string text = stream_.msg != nullptr ? stream_.msg : "zlib failed";
    return text == "incorrect data check" ? "its checksum does not match" : text;
  }

  const Package& package_;
  std::shared_ptr<const Package> owner_;
  z_stream stream_{};
  std::vector<char> block_ = std::vector<char>(size_t{1} << 17);
  uint64_t offset_ = 0;
  bool inMember_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> openGzip(const Package& package, std::shared_ptr<const Package> owner) {
  return std::make_unique<GzipSource>(package, std::move(owner));
}

}  // namespace fal::rt
