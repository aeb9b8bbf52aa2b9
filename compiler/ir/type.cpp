#include "compiler/ir/type.h"

namespace fal::ir {

bool operator==(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.length != b.length || a.record != b.record) return false;
  return a.element == b.element || (a.element && b.element && *a.element == *b.element);
}

Type containerOf(TypeKind kind, const Type& element, Var* graph, int64_t length) {
  Type type(kind);
  type.element = std::make_shared<const Type>(element);
  type.graph = graph;
  type.length = length;
  return type;
}

TypeKind denseKindNamed(std::string_view word) {
  for (const TypeKind kind : {TypeKind::Matrix, TypeKind::Vector, TypeKind::Batch})
    if (word == toString(kind)) return kind;
  return TypeKind::Void;
}

std::string toString(const Type& type) {
  const auto of = [&](const std::string& holder) {
    return type.element ? holder + "<" + toString(*type.element) + ">" : holder;
  };
  const std::string graph = type.graph != nullptr ? "(" + type.graph->name + ")" : "";
  switch (type.kind) {
    case TypeKind::Void: return "void";
    case TypeKind::Bool: return "bool";
    case TypeKind::Char: return "char";
    case TypeKind::UChar: return "unsigned char";
    case TypeKind::Int: return "int";
    case TypeKind::UInt: return "unsigned int";
    case TypeKind::Long: return "long";
    case TypeKind::ULong: return "unsigned long";
    case TypeKind::Float: return "float";
    case TypeKind::Double: return "double";
    case TypeKind::Point: return "Point";
    case TypeKind::Slot: return "Slot";
    case TypeKind::Edge: return "Edge";
    case TypeKind::String: return "char*";
    case TypeKind::File: return "FILE*";
    case TypeKind::Struct: return "struct " + type.record->name;
    case TypeKind::Array: return toString(*type.element) + "[" + std::to_string(type.length) + "]";
    case TypeKind::Graph: return of("Graph");
    case TypeKind::PointProperty: return toString(*type.element) + "[Point" + graph + "]";
    case TypeKind::EdgeProperty: return toString(*type.element) + "[Edge" + graph + "]";
    case TypeKind::Collection: return "Collection[" + toString(*type.element) + "]";
    case TypeKind::Set: return "Set[Point" + graph + "]";
    case TypeKind::Matrix: return of("Matrix");
    case TypeKind::Vector: return of("Vector");
    case TypeKind::Batch: return of("Batch");
  }
  return {};
}

}  // namespace fal::ir
