// How ids are spelled in text, where the writers and the reader must agree.
#pragma once

#include <string>
#include <string_view>

namespace fal::rt {

/// Comments in which an edge list keeps what its lines cannot say.
constexpr std::string_view undirectedMark = "#falc:undirected";
constexpr std::string_view pointMark = "#falc:point";

/// Whether a spreadsheet would run this cell, or would after its leading apostrophes are taken off. Such a
/// name is written with one more apostrophe, and read with one less.
bool isFormula(std::string_view cell);
std::string_view withoutApostrophe(std::string_view cell);

/// Quotes the end of `text`, from `start`, if it would not read back as one field between these separators.
void quoteField(std::string& text, size_t start, char separator);

}  // namespace fal::rt
