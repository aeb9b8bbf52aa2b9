// How generated code names the variables that a checkpoint holds.
#pragma once

#include <cstdio>
#include <string>
#include <type_traits>

namespace fal::rt {

class Graph;
class Store;

struct Saved {
  Saved(const char* savedName, Graph& value) : name(savedName), graph(&value) {}
  Saved(const char* savedName, Store& value) : name(savedName), store(&value) {}
  Saved(const char* savedName, std::string& value) : name(savedName), text(&value) {}
  Saved(const char* savedName, FILE*& value) : name(savedName), file(&value) {}
  template <class T, class = std::enable_if_t<std::is_trivially_copyable_v<T>>>
  Saved(const char* savedName, T& value) : name(savedName), plain(&value), plainBytes(sizeof value) {}

  const char* name;
  // One of these is set.
  Graph* graph = nullptr;
  Store* store = nullptr;
  std::string* text = nullptr;
  FILE** file = nullptr;
  void* plain = nullptr;
  size_t plainBytes = 0;
};

/// What a checkpoint must know of a program.
struct SavePoints {
  /// Of the source's words, imports included.
  const char* fingerprint = "";
  /// The name of each save point, from number 1, and then null.
  const char* const* names = nullptr;
};

}  // namespace fal::rt
