#include "compiler/source/sources.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace fal {

Sources::Sources() : manager_(std::make_unique<llvm::SourceMgr>()) {}
Sources::~Sources() = default;

std::optional<unsigned> Sources::addFile(const std::string& path, std::string& why) {
  constexpr uint64_t mostBytes = 8 << 20;
  const auto fits = [&](uint64_t bytes) {
    if (bytes > mostBytes) why = "a source file may have at most 8 MiB; is this a data file?";
    return bytes <= mostBytes;
  };
  if (uint64_t bytes = 0; !llvm::sys::fs::file_size(path, bytes) && !fits(bytes)) return std::nullopt;
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) why = buffer.getError().message();
  // The size of a pipe is known only now.
  if (!buffer || !fits((*buffer)->getBufferSize())) return std::nullopt;
  return manager_->AddNewSourceBuffer(std::move(*buffer), {});
}

unsigned Sources::addText(const std::string& name, std::string_view text) {
  return manager_->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, name), {});
}

std::string_view Sources::text(unsigned file) const {
  if (file == 0) return {};
  return manager_->getMemoryBuffer(file)->getBuffer();
}

std::string_view Sources::text(SourceRange range) const {
  if (range.file == 0 || range.end < range.begin) return {};
  return text(range.file).substr(range.begin, range.end - range.begin);
}

std::string_view Sources::lineText(SourceRange range) const {
  if (range.file == 0) return {};
  const llvm::StringRef whole = text(range.file);
  const size_t begin = whole.take_front(range.begin).rfind('\n') + 1;
  return whole.slice(begin, whole.find('\n', range.begin)).trim();
}

SourcePosition Sources::position(SourceRange range) const {
  if (range.file == 0) return {};
  const llvm::MemoryBuffer* buffer = manager_->getMemoryBuffer(range.file);
  const auto [line, column] = manager_->getLineAndColumn(
      llvm::SMLoc::getFromPointer(buffer->getBufferStart() + range.begin), range.file);
  return {buffer->getBufferIdentifier().str(), line, column};
}

}  // namespace fal
