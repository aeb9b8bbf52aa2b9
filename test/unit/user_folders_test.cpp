#include "runtime/base/user_folders.h"

#include <catch2/catch.hpp>
#include <optional>

namespace fal::rt {
namespace {

/// Sets a variable of the environment, or unsets it for null, until the end of the block.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    set(value);
  }
  ~ScopedVariable() { set(before_ ? before_->c_str() : nullptr); }

  void set(const char* value) const { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

TEST_CASE("the cache is where falc's variable, XDG's, HOME or the password file says") {
  const ScopedVariable own("FALC_CACHE", "/own");
  const ScopedVariable xdg("XDG_CACHE_HOME", "/xdg");
  const ScopedVariable home("HOME", "/home");
  CHECK(cacheFolder() == "/own");
  own.set("");
  CHECK(cacheFolder() == "/xdg/falc");
  xdg.set(nullptr);
  CHECK(cacheFolder() == "/home/.cache/falc");
  home.set(nullptr);
  const passwd* user = getpwuid(getuid());
  const std::filesystem::path expected =
      user != nullptr ? std::filesystem::path(user->pw_dir) / ".cache/falc" : "";
  CHECK(cacheFolder() == expected);
}

}  // namespace
}  // namespace fal::rt
