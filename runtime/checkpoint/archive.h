// A checkpoint's file: named entries, between a version and a checksum. docs/checkpoints.md has the layout.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace fal::rt {

using Entries = std::map<std::string, std::string>;

/// Replaces the file, once the new one is whole on the disk. Throws Error.
void writeArchive(const std::string& path, const Entries& entries);
/// The bytes of a sound file after its head, or nothing if there is no file. Throws Error.
std::optional<std::string> readArchive(const std::string& path);
Entries entriesOf(std::string_view archive);

}  // namespace fal::rt
