// Gzip and zstd go through their own libraries, because libarchive neither compares the checksums of the one
// nor allows the long windows of the other.
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <climits>

#include "runtime/base/text.h"
#include "runtime/io/streams/byte_source.h"

namespace fal::rt {
namespace {

/// Reads streams that follow each other, and the zeros with which a tape may pad them.
class Decoder : public ByteSource {
 public:
  Decoder(const Package& package, std::shared_ptr<const Package> owner)
      : package_(package), owner_(std::move(owner)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  size_t read(char* to, size_t bytes) final {
    while (bytes > 0 && (inStream_ || findStream())) {
      const bool more = refill();
      const Step step = decode(packed_, to, bytes);
      packed_.remove_prefix(step.taken);
      inStream_ = !step.streamEnded;
      if (step.given > 0) return step.given;
      if (inStream_ && !more) refuse("it ends too early");
    }
    return 0;
  }

 protected:
  struct Step {
    size_t taken;
    size_t given;
    bool streamEnded;
  };

  virtual Step decode(std::string_view packed, void* to, size_t room) = 0;
  [[noreturn]] void refuse(const std::string& cause) const { package_.refuse(cause); }

 private:
  bool refill() {
    if (packed_.empty()) {
      packed_ = {block_.data(), package_.readAt(offset_, block_.data(), block_.size())};
      offset_ += packed_.size();
    }
    return !packed_.empty();
  }

  bool findStream() {
    while (refill() && packed_[0] == '\0') packed_.remove_prefix(1);
    return !packed_.empty();
  }

  const Package& package_;
  std::shared_ptr<const Package> owner_;
  std::vector<char> block_ = std::vector<char>(size_t{1} << 17);
  std::string_view packed_;
  uint64_t offset_ = 0;
  bool inStream_ = false;
};

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder(const Package& package, std::shared_ptr<const Package> owner)
      : Decoder(package, std::move(owner)) {
    constexpr int gzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  Step decode(std::string_view packed, void* to, size_t room) override {
    room = std::min<size_t>(room, UINT_MAX);
    stream_.next_in = static_cast<Bytef*>(static_cast<void*>(const_cast<char*>(packed.data())));
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = static_cast<Bytef*>(to);
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      const std::string cause = stream_.msg != nullptr ? stream_.msg : zError(status);
      refuse(cause == "incorrect data check" ? "its checksum does not match" : cause);
    }
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {packed.size() - stream_.avail_in, room - stream_.avail_out, status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder(const Package& package, std::shared_ptr<const Package> owner)
      : Decoder(package, std::move(owner)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  Step decode(std::string_view packed, void* to, size_t room) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{to, room, 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) refuse(ZSTD_getErrorName(status));
    return {in.pos, out.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

bool isGzip(std::string_view start) { return startsWith(start, "\x1f\x8b"); }

bool isZstd(std::string_view start) {
  const bool skippableFrame =
      start.size() >= 4 && (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  return skippableFrame || startsWith(start, "\x28\xb5\x2f\xfd");
}

std::unique_ptr<ByteSource> openDecoded(const Package& package, std::shared_ptr<const Package> owner) {
  std::string start(4, '\0');
  package.readAt(0, start.data(), start.size());
  if (isGzip(start)) return std::make_unique<GzipDecoder>(package, std::move(owner));
  if (isZstd(start)) return std::make_unique<ZstdDecoder>(package, std::move(owner));
  return nullptr;
}

}  // namespace fal::rt
