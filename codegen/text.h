// Generated text, and users' text within it.
#pragma once

#include <string>
#include <string_view>

namespace fal {

/// `text` as a C string literal, one for each of its lines.
std::string stringLiteral(std::string_view text);
/// A user's line without anything that could end a comment or splice the next line into it.
std::string commentText(std::string line);

/// Text with indentation.
class Writer {
 public:
  void line(const std::string& text = "") {
    text_ += (text.empty() ? "" : std::string(2 * depth_, ' ') + text) + '\n';
  }
  void open(const std::string& head) {
    line(head.empty() ? "{" : head + " {");
    ++depth_;
  }
  void close(const std::string& tail = "") {
    --depth_;
    line("}" + tail);
  }
  void reopen(const std::string& head) {
    --depth_;
    open("} " + head);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace fal
