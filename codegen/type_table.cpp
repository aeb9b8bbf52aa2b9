#include "codegen/type_table.h"

#include <fmt/format.h>

#include <cmath>

namespace fal::codegen {

using ir::Type;
using ir::TypeKind;

namespace {

std::string floatingLiteral(double value, bool single) {
  if (std::isnan(value)) return single ? "NAN" : "(double)NAN";
  if (std::isinf(value)) return fmt::format("({}{}INFINITY)", value < 0 ? "-" : "", single ? "" : "(double)");
  std::string text = single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  if (single) text += 'f';
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string signedLiteral(int64_t value, bool wide) {
  const char* limits = wide ? "LONG" : "INT";
  if (value == (wide ? INT64_MAX : INT32_MAX)) return fmt::format("{}_MAX", limits);
  if (value == (wide ? INT64_MIN : INT32_MIN)) return fmt::format("{}_MIN", limits);
  const std::string text = std::to_string(value) + (wide ? "L" : "");
  return value < 0 ? "(" + text + ")" : text;
}

}  // namespace

std::string literal(const ir::ExprNode& constant) {
  switch (constant.type.kind) {
    case TypeKind::Bool: return constant.integer != 0 ? "true" : "false";
    case TypeKind::UInt: return std::to_string(constant.integer) + "U";
    case TypeKind::ULong: return std::to_string(static_cast<uint64_t>(constant.integer)) + "UL";
    case TypeKind::Long:
    case TypeKind::Edge: return signedLiteral(constant.integer, true);
    case TypeKind::Float: return floatingLiteral(constant.real, true);
    case TypeKind::Double: return floatingLiteral(constant.real, false);
    case TypeKind::String: return "std::string(" + stringLiteral(constant.text) + ")";
    case TypeKind::File: return "static_cast<FILE*>(nullptr)";
    default: return signedLiteral(constant.integer, false);
  }
}

std::string TypeTable::storageOf(const ir::Type& object) {
  if (object.isProperty()) return nameOf(*object.element);
  if (object.isDense()) {
    if (defined_.insert("fal_dense").second) out_.line("#include \"dense_index.h\"\n");
    return "fal_dense";
  }
  return object.kind == ir::TypeKind::Set ? "int" : "fal_bag";
}

std::string TypeTable::fieldName(const ir::StructType& record, int64_t number) {
  return vocabulary_.nameOf(&record.fields[number].type, record.fields[number].name);
}

std::string TypeTable::nameOf(const Type& type) {
  // From TypeKind::Void to TypeKind::File.
  static constexpr const char* simple[] = {"void", "fal_bool", "fal_char", "uchar",      "int",
                                           "uint", "long",     "ulong",    "float",      "double",
                                           "int",  "long",     "long",     "fal_string", "fal_file"};
  static_assert(std::size(simple) == static_cast<int>(TypeKind::File) + 1);
  if (type.kind <= TypeKind::File) return simple[static_cast<int>(type.kind)];

  // Arrays of points start at NONE, unlike arrays of the integers that hold them.
  const bool ofElements =
      type.element && (type.element->kind == TypeKind::Point || type.element->kind == TypeKind::Edge);
  std::string name = type.kind == TypeKind::Struct
                         ? vocabulary_.nameOf(type.record, type.record->name)
                         : fmt::format("array{}_of_{}", type.length,
                                       ofElements ? toString(*type.element) : nameOf(*type.element));
  if (!defined_.insert(name).second) return name;
  std::vector<std::string> members;
  if (type.kind == TypeKind::Array)
    members.push_back(fmt::format("{} at[{}];", nameOf(*type.element), type.length));
  for (size_t i = 0; type.record != nullptr && i < type.record->fields.size(); ++i)
    members.push_back(nameOf(type.record->fields[i].type) + " " +
                      fieldName(*type.record, static_cast<int64_t>(i)) + ";");
  out_.open("typedef struct");
  for (const std::string& member : members) out_.line(member);
  out_.close(" " + name + ";");
  out_.line();
  return name;
}

bool TypeTable::isNew(const Type& type, const char* what, std::string& name) {
  name = fmt::format("{}_of_{}", what, nameOf(type));
  return defined_.insert(name).second;
}

std::string TypeTable::zero(const Type& type) {
  if (type.kind < TypeKind::Struct) return literal(*ir::zero(type));
  std::string name;
  if (!isNew(type, "zero", name)) return name + "()";
  std::vector<std::string> lines;
  if (type.kind == TypeKind::Array)
    lines.push_back(
        fmt::format("for (long i = 0; i < {}; ++i) value.at[i] = {};", type.length, zero(*type.element)));
  for (size_t i = 0; type.record != nullptr && i < type.record->fields.size(); ++i)
    lines.push_back(fmt::format("value.{} = {};", fieldName(*type.record, static_cast<int64_t>(i)),
                                zero(type.record->fields[i].type)));
  out_.open(fmt::format("FAL_INLINE {} {}(void)", nameOf(type), name));
  out_.line(nameOf(type) + " value;");
  for (const std::string& line : lines) out_.line(line);
  out_.line("return value;");
  out_.close();
  out_.line();
  return name + "()";
}

std::string TypeTable::less(const Type& type) {
  std::string name;
  if (!isNew(type, "less", name)) return name;
  const auto decide = [&](const Type& partType, const std::string& part) {
    return fmt::format("if ({0}(a.{1}, b.{1}) || {0}(b.{1}, a.{1})) return {0}(a.{1}, b.{1});",
                       less(partType), part);
  };
  std::vector<std::string> lines;
  if (type.kind == TypeKind::Array)
    lines.push_back(
        fmt::format("for (long i = 0; i < {}; ++i) {}", type.length, decide(*type.element, "at[i]")));
  for (size_t i = 0; type.record != nullptr && i < type.record->fields.size(); ++i)
    lines.push_back(decide(type.record->fields[i].type, fieldName(*type.record, static_cast<int64_t>(i))));
  out_.open(fmt::format("FAL_INLINE fal_bool {0}({1} a, {1} b)", name, nameOf(type)));
  for (const std::string& line : lines) out_.line(line);
  // NaN goes last, so that sorting has an order to work with.
  out_.line(!lines.empty()      ? "return false;"
            : type.isFloating() ? "return a < b || (a == a && b != b);"
                                : "return a < b;");
  out_.close();
  out_.line();
  return name;
}

std::string TypeTable::contains(const Type& item) {
  const std::string before = less(item);
  std::string name;
  if (!isNew(item, "contains", name)) return name;
  out_.open(fmt::format("FAL_INLINE fal_bool {}(FAL_GLOBAL fal_bag* bag, {} item)", name, nameOf(item)));
  out_.line(fmt::format("FAL_GLOBAL const {0}* items = FAL_ITEMS({0}, bag);", nameOf(item)));
  out_.line("for (long i = 0; i < fal_bag_size(bag); ++i)");
  out_.line(fmt::format("  if (!{0}(items[i], item) && !{0}(item, items[i])) return true;", before));
  out_.line("return false;");
  out_.close();
  out_.line();
  return name;
}

std::string TypeTable::sort(const Type& item) {
  less(item);
  std::string name;
  if (!isNew(item, "sort", name)) return name;
  out_.line("#define FAL_ITEM " + nameOf(item));
  out_.line("#define FAL_OF_ITEM(name) name##_of_" + nameOf(item));
  out_.line("#include \"sort.cl\"");
  out_.line();
  return name;
}

}  // namespace fal::codegen
