// The part of Context that stands for C's stdio.
#include <fmt/format.h>

#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/observe/monitor.h"
#include "runtime/program/session.h"

namespace fal::rt {
namespace {

using MallocText = std::unique_ptr<char, decltype(&std::free)>;

[[noreturn]] void fail(const Site& site, const std::string& cause) {
  throw Error(fmt::format("{}: {}", site.place, cause));
}

std::string formatted(const char* format, va_list arguments) {
  char* text = nullptr;
  const int size = vasprintf(&text, format, arguments);
  if (size < 0) throw std::bad_alloc();
  return {MallocText(text, &std::free).get(), static_cast<size_t>(size)};
}

template <class Read>
void store(const Site& site, Read value, const ScanTarget& target) {
  withType(target.type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T> && std::is_integral_v<Read>)
      if (static_cast<Read>(static_cast<T>(value)) != value)
        fail(site, fmt::format("the number {} does not fit the variable that it is read into", value));
    *static_cast<T*>(target.place) = static_cast<T>(value);
  });
}

/// Scans `literal`, then one conversion, in the widest type of its kind. Gives what fscanf does.
int scanOne(const Site& site, FILE* file, const std::string& literal, const std::string& conversion,
            const ScanTarget& target) {
  const auto read = [&](const char* modifier, auto* value) {
    errno = 0;
    return std::fscanf(file, (literal + modifier + conversion).c_str(), value);
  };
  const auto readNumber = [&](const char* modifier, auto value) {
    const int count = read(modifier, &value);
    if (count == 1 && errno == ERANGE && std::is_integral_v<decltype(value)>)
      fail(site, "a number in the input does not fit in 64 bits");
    if (count == 1) store(site, value, target);
    return count;
  };
  if (target.type == ScalarType::None) {
    char* text = nullptr;
    const int count = read("m", &text);
    if (count == 1) *static_cast<std::string*>(target.place) = MallocText(text, &std::free).get();
    return count;
  }
  if (conversion == "c") {
    if (!endsWith(literal, "%") && !endsWith(literal, "%1"))
      fail(site, "%c reads one character; read more into a string, with %s or %[...]");
    return readNumber("", static_cast<signed char>(0));
  }
  if (conversion == "d" || conversion == "i") return readNumber("l", 0L);
  return std::strchr("uxXo", conversion[0]) != nullptr ? readNumber("l", 0UL) : readNumber("l", 0.0);
}

int scanFile(const Site& site, FILE* file, const char* format, std::initializer_list<ScanTarget> targets) {
  int filled = 0;
  const char* from = format;
  for (const char* at = format; (at = std::strchr(at, '%')) != nullptr;) {
    const bool assigns = at[1] != '%' && at[1] != '*';
    const char* letter = at + 1 + std::strspn(at + 1, "*0123456789");
    at = (*letter == '[' ? std::strchr(letter + (letter[1] == '^' ? 3 : 2), ']') : letter) + 1;
    if (!assigns) continue;
    const int count = scanOne(site, file, {from, letter}, {letter, at}, targets.begin()[filled]);
    if (count != 1) return filled == 0 ? count : filled;
    ++filled;
    from = at;
  }
  int consumed = 0;
  const bool ended = std::fscanf(file, (std::string(from) + "%n").c_str(), &consumed) == EOF;
  return ended && filled == 0 ? EOF : filled;
}

}  // namespace

void Context::checkOpen(const Site& site, FILE* file) const {
  if (file == stdin || file == stdout || file == stderr || session_.openFiles.count(file) != 0) return;
  fail(site, file == nullptr ? "the file is not open: fopen gave NULL" : "the file has been closed");
}

void Context::noteRead(FILE* file) {
  if (file == stdin && !std::exchange(session_.readsStandardInput, true)) session_.noteInput("-");
}

void Context::checkRead(const Site& site, FILE* file) const {
  if (std::ferror(file) != 0)
    fail(site, fmt::format("cannot read {}: {}", pathOf(file), std::strerror(errno)));
}

std::string Context::pathOf(FILE* file) const {
  if (const auto found = session_.openFiles.find(file); found != session_.openFiles.end())
    return found->second;
  return file == stdin    ? "standard input"
         : file == stdout ? "standard output"
         : file == stderr ? "standard error"
                          : "none";
}

FILE* Context::open(const std::string& path, const std::string& mode) {
  if (startsWith(mode, "r") && mode.find('+') == std::string::npos) session_.noteInput(path);
  FILE* file = session_.leads() ? std::fopen(path.c_str(), mode.c_str()) : nullptr;
  const int cause = session_.transport->shared(file != nullptr ? 0 : errno);
  // The other ranks never use theirs, but must be able to tell it from others.
  if (cause == 0 && !session_.leads() && (file = std::fopen("/dev/null", "r")) == nullptr)
    throw std::bad_alloc();
  errno = cause;
  if (file != nullptr) session_.openFiles[file] = path;
  return file;
}

FILE* Context::fileArgument(int parameter) {
  const std::string& path = textArgument(parameter);
  FILE* file = path == "-" ? stdin : open(path, "r");
  if (file == nullptr) throw Error(fmt::format("{}: {}", path, std::strerror(errno)));
  return file;
}

void Context::close(const Site& site, FILE* file) {
  checkOpen(site, file);
  auto entry = session_.openFiles.extract(file);
  if (entry && std::fclose(file) != 0)
    fail(site, fmt::format("cannot write {}: {}", entry.mapped(), std::strerror(errno)));
  // No rank may go on to read the file before it is whole.
  session_.transport->shared(0);
}

void Context::print(const Site& site, FILE* file, const char* format, ...) {
  checkOpen(site, file);
  va_list arguments;
  va_start(arguments, format);
  const std::string text = formatted(format, arguments);
  va_end(arguments);
  if (!session_.leads() || text.empty()) return;
  if (file == stdout || file == stderr) {
    if (session_.onPrint) session_.onPrint(text);
    if (!session_.lastRepeat) return;
    if (session_.monitor) session_.monitor->makeWay(text.back() == '\n');
  }
  if (file == stdout)
    session_.output.write(text);
  else if (std::fwrite(text.data(), 1, text.size(), file) != text.size())
    fail(site, fmt::format("cannot write to the file: {}", std::strerror(errno)));
}

int Context::scan(const Site& site, FILE* file, const char* format,
                  std::initializer_list<ScanTarget> targets) {
  checkOpen(site, file);
  noteRead(file);
  Transport& transport = *session_.transport;
  int filled = session_.leads() ? scanFile(site, file, format, targets) : 0;
  checkRead(site, file);
  filled = transport.shared(filled);
  for (int i = 0; i < filled; ++i) {
    const ScanTarget& target = targets.begin()[i];
    if (target.type == ScalarType::None)
      transport.broadcast(*static_cast<std::string*>(target.place));
    else
      transport.broadcast(target.place, sizeOf(target.type));
  }
  return filled;
}

int Context::scan(const Site& site, std::string text, const char* format,
                  std::initializer_list<ScanTarget> targets) {
  const auto closeStream = [](FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<FILE, decltype(closeStream)> stream(fmemopen(text.data(), text.size(), "r"),
                                                            closeStream);
  if (!stream) throw std::bad_alloc();
  return scanFile(site, stream.get(), format, targets);
}

bool Context::readLine(const Site& site, FILE* file, std::string& line) {
  checkOpen(site, file);
  noteRead(file);
  char* text = nullptr;
  size_t capacity = 0;
  const ssize_t size = session_.leads() ? getline(&text, &capacity, file) : 0;
  const MallocText owner(text, &std::free);
  if (size < 0) checkRead(site, file);
  line.assign(text, std::max<ssize_t>(size, 0));
  line.erase(line.find_last_not_of("\r\n") + 1);
  if (startsWith(line, byteOrderMark)) line.erase(0, byteOrderMark.size());
  session_.transport->broadcast(line);
  return session_.transport->shared(size) >= 0;
}

void Context::stop(const Site* site, ...) {
  va_list arguments;
  va_start(arguments, site);
  const std::string text = formatted(site->format, arguments);
  va_end(arguments);
  fail(*site, text);
}

}  // namespace fal::rt
