// From types as written to those of the IR.
#include <algorithm>

#include "compiler/sema/lowering.h"
#include "compiler/sema/suggestions.h"

namespace fal::sema {
namespace {

using MaybeType = std::optional<Type>;

constexpr int64_t maxTypeSize = int64_t{1} << 28;
/// A kernel keeps such values on a small stack.
constexpr int64_t maxSizeOnDevices = int64_t{1} << 16;
constexpr int maxTypeDepth = 32;

MaybeType refuse(Context& context, Diag id, SourceRange range, std::vector<std::string> arguments = {}) {
  context.fail(id, range, std::move(arguments));
  return std::nullopt;
}

int64_t alignmentOf(const Type& type) {
  if (type.kind == TypeKind::Array) return alignmentOf(*type.element);
  if (type.kind != TypeKind::Struct) return sizeOf(type);
  int64_t alignment = 1;
  for (const auto& field : type.record->fields) alignment = std::max(alignment, alignmentOf(field.type));
  return alignment;
}

int depthOf(const Type& type) {
  if (type.kind == TypeKind::Array) return depthOf(*type.element) + 1;
  if (type.kind != TypeKind::Struct) return 0;
  int depth = 0;
  for (const auto& field : type.record->fields) depth = std::max(depth, depthOf(field.type));
  return depth + 1;
}

MaybeType withinLimits(Context& context, const Type& type, SourceRange range) {
  if (depthOf(type) > maxTypeDepth) return refuse(context, Diag::NestedTooDeeply, range);
  return sizeOf(type) > maxTypeSize ? refuse(context, Diag::TypeTooLarge, range) : type;
}

bool checkElement(Context& context, const std::string& holder, const Type& element, bool onDevices,
                  SourceRange range) {
  const bool unsized = element.kind == TypeKind::Array && element.length == 0;
  if (element.kind != TypeKind::Void && !element.isObject() && !unsized &&
      !(onDevices && isHostOnly(element)))
    return true;
  context.fail(Diag::BadElementType, range, {holder, toString(element)});
  return false;
}

/// As in C++, which Falcon's programs become, a struct's name is a type by itself too.
const Symbol* typeSymbol(const Context& context, const ast::Name& name) {
  const Symbol* plain = context.lookup(name);
  if (plain != nullptr && plain->range.file == name.range.file) return plain;
  const Symbol* record = context.lookup({"struct " + name.str(), name.range});
  if (plain == nullptr || record == nullptr) return plain != nullptr ? plain : record;
  return context.outline->imports.prefers(name.range.file, record->range.file, plain->range.file) ? record
                                                                                                  : plain;
}

MaybeType namedType(Context& context, const std::string& name, SourceRange range) {
  const Symbol* symbol = typeSymbol(context, {name, range});
  if (symbol != nullptr && !symbol->value) return symbol->type;
  static const std::map<std::string_view, TypeKind> predeclared = {
      {"FILE", TypeKind::File},     {"Id", TypeKind::String},     {"size_t", TypeKind::ULong},
      {"int8_t", TypeKind::Char},   {"uint8_t", TypeKind::UChar}, {"int32_t", TypeKind::Int},
      {"uint32_t", TypeKind::UInt}, {"int64_t", TypeKind::Long},  {"uint64_t", TypeKind::ULong}};
  if (const auto found = predeclared.find(name); found != predeclared.end()) return Type(found->second);
  if (const TypeKind dense = ir::denseKindNamed(name); dense != TypeKind::Void) return Type(dense);
  if (name == "Ratings") return ir::containerOf(TypeKind::Graph, TypeKind::Float);
  std::vector<std::string> known = context.visibleNames(true);
  known.insert(known.end(),
               {"bool", "char", "int", "long", "unsigned", "float", "double", "void", "Graph", "Point",
                "Edge", "Set", "Collection", "Id", "Matrix", "Vector", "Batch", "Ratings"});
  return refuse(context, Diag::UnknownType, range, {name, suggestion(name, known)});
}

bool addField(Context& context, ir::StructType& record, const ast::Declarator& field) {
  MaybeType type = resolve(context, field);
  if (!type || !checkElement(context, "a struct", *type, false, field.range)) return false;
  if (const ast::Expr* given = field.firstGiven())
    context.fail(Diag::BadDeclaration, given->range, {"a field cannot have an initial value"});
  const auto sameName = [&](const ir::StructType::Field& other) { return other.name == field.name.text; };
  if (std::any_of(record.fields.begin(), record.fields.end(), sameName))
    context.fail(Diag::Redefinition, field.name.range, {field.name.str()});
  // The struct outlives a local graph.
  if (type->graph != nullptr && type->graph->storage != ir::Storage::Global) type->graph = nullptr;
  record.fields.push_back({field.name.str(), *type});
  return true;
}

MaybeType defineStruct(Context& context, const ast::Type& definition) {
  ir::StructType record{definition.name.empty() ? "unnamed" : definition.name.str(), {}};
  bool good = true;
  for (const ast::Declaration* declaration : definition.fields)
    for (const ast::Declarator& field : declaration->declarators) good &= addField(context, record, field);
  if (!good) return std::nullopt;
  if (record.fields.empty())
    return refuse(context, Diag::BadDeclaration, definition.range, {"a struct needs a field"});
  Type type(TypeKind::Struct);
  type.record = &context.module.structs.emplace_back(std::move(record));
  return withinLimits(context, type, definition.range);
}

MaybeType structType(Context& context, const ast::Type& type) {
  const std::string name = "struct " + type.name.str();
  if (!type.defines) return namedType(context, name, type.range);
  if (context.structs.count(&type) == 0) context.structs.emplace(&type, defineStruct(context, type));
  const MaybeType& defined = context.structs.at(&type);
  // Each declarator of one declaration comes here.
  const Symbol* earlier = context.lookup({name, type.range});
  if (earlier == nullptr || earlier->type != defined)
    context.bind(type.name, {nullptr, defined, false, {}}, "struct ");
  return defined;
}

Var* namedGraph(Context& context, const ast::Name& name) {
  Expr graph = lowerName(context, name);
  if (graph) graph = require(context, graph, graph->type.kind == TypeKind::Graph, "a graph", name.range);
  return graph ? graph->var : nullptr;
}

MaybeType withPointers(Context& context, const Type& base, const ast::Declarator& declarator) {
  const bool isFile = declarator.type->form == ast::TypeForm::Named && declarator.type->name.text == "FILE";
  if (declarator.pointers == (isFile ? 1 : 0)) return base;
  if (base.kind == TypeKind::Char && declarator.pointers == 1) return Type(TypeKind::String);
  if (base.kind == TypeKind::Char && declarator.pointers == 2)
    return ir::containerOf(TypeKind::Array, TypeKind::String);
  return refuse(context, Diag::Unsupported, declarator.range, {"pointers other than 'char*' and 'FILE*'"});
}

/// The `[T]` of a collection, or the `[Point(g)]` of a set.
MaybeType withItems(Context& context, TypeKind kind, const ast::Declarator& declarator) {
  const std::string usage = kind == TypeKind::Set ? "a set is declared as 'Set s[Point(g)]'"
                                                  : "a collection is declared as 'Collection c[T]'";
  if (declarator.dimensions.size() != 1 || declarator.dimensions[0] == nullptr)
    return refuse(context, Diag::BadDeclaration, declarator.range, {usage});
  const MaybeType item = resolveArgument(context, *declarator.dimensions[0]);
  if (!item) return std::nullopt;
  if (kind == TypeKind::Collection) return holderOf(context, kind, *item, nullptr, declarator.range);
  if (item->kind != TypeKind::Point) return refuse(context, Diag::BadDeclaration, declarator.range, {usage});
  return elementType(kind, item->graph);
}

MaybeType withDimension(Context& context, const Type& element, const ast::Expr* dimension,
                        SourceRange range) {
  if (dimension == nullptr) return holderOf(context, TypeKind::Array, element, nullptr, range);
  if (namesType(context, *dimension)) {
    const MaybeType key = resolveArgument(context, *dimension);
    if (!key) return std::nullopt;
    if (key->kind == TypeKind::Point)
      return holderOf(context, TypeKind::PointProperty, element, key->graph, range);
    if (key->kind == TypeKind::Edge)
      return holderOf(context, TypeKind::EdgeProperty, element, key->graph, range);
    return refuse(context, Diag::BadArrayLength, dimension->range);
  }
  const Expr length = lowerValue(context, *dimension);
  if (!length) return std::nullopt;
  if (length->op != Op::Constant || !length->type.isInteger() || length->integer <= 0)
    return refuse(context, Diag::BadArrayLength, dimension->range);
  return holderOf(context, TypeKind::Array, element, nullptr, range,
                  std::min(length->integer, maxTypeSize + 1));
}

}  // namespace

MaybeType resolveBase(Context& context, const ast::Type& type) {
  switch (type.form) {
    case ast::TypeForm::Named: return namedType(context, type.name.str(), type.range);
    case ast::TypeForm::Struct: return structType(context, type);
    case ast::TypeForm::CopyOf: {
      const Symbol* model = context.lookup(type.name);
      if (model != nullptr && model->value && model->value->type.isDense()) return model->value->type;
      const Var* graph = namedGraph(context, type.name);
      return graph != nullptr ? MaybeType(graph->type) : std::nullopt;
    }
    case ast::TypeForm::Builtin: break;
  }
  if (type.weight == nullptr) return Type(type.kind);
  const MaybeType weight = resolve(context, {type.weight, {}, {}, 0, {}, nullptr, type.weight->range});
  if (!weight) return std::nullopt;
  if (type.kind != TypeKind::Graph) {
    const bool whole = weight->kind == TypeKind::Int || weight->kind == TypeKind::Long;
    if (weight->isFloating() || (whole && type.kind == TypeKind::Vector))
      return ir::containerOf(type.kind, *weight);
    return refuse(context, Diag::BadElementType, type.weight->range,
                  {"a " + toString(type.kind), toString(*weight)});
  }
  if (weight->isArithmetic() && weight->kind >= TypeKind::Int)
    return ir::containerOf(TypeKind::Graph, *weight);
  return refuse(context, Diag::BadElementType, type.weight->range, {"an edge's weight", toString(*weight)});
}

MaybeType resolve(Context& context, const ast::Declarator& declarator) {
  MaybeType type = resolveBase(context, *declarator.type);
  if (!type) return std::nullopt;
  const bool lacksItems =
      declarator.type->kind == TypeKind::Set || declarator.type->kind == TypeKind::Collection;
  if (lacksItems && declarator.pointers == 0) return withItems(context, type->kind, declarator);
  type = withPointers(context, *type, declarator);
  if (type && !declarator.graph.empty()) {
    if (type->kind != TypeKind::Point && type->kind != TypeKind::Edge)
      return refuse(context, Diag::Unsupported, declarator.range,
                    {"handles to other elements of a graph than points and edges"});
    type->graph = namedGraph(context, declarator.graph);
    if (type->graph == nullptr) return std::nullopt;
  }
  for (auto each = declarator.dimensions.rbegin(); type && each != declarator.dimensions.rend(); ++each)
    type = withDimension(context, *type, *each, declarator.range);
  return type;
}

MaybeType resolveVariable(Context& context, const ast::Declarator& declarator) {
  MaybeType type = resolve(context, declarator);
  if (!type || type->kind != TypeKind::Array || type->element->kind != TypeKind::Char) return type;
  const bool listed = declarator.initial != nullptr && declarator.initial->kind == ast::ExprKind::Braces;
  const bool holdsNumbers = listed || context.setting.parallelLoop ||
                            context.outline->storedArrays.count(declarator.name.text) != 0;
  return holdsNumbers ? type : Type(TypeKind::String);
}

bool namesType(const Context& context, const ast::Expr& expr) {
  if (expr.kind != ast::ExprKind::Name) return expr.kind == ast::ExprKind::Type;
  const Symbol* symbol = typeSymbol(context, expr.name);
  return symbol != nullptr && symbol->type;
}

MaybeType resolveArgument(Context& context, const ast::Expr& expr) {
  if (expr.kind == ast::ExprKind::Type) return resolve(context, expr.type);
  if (expr.kind == ast::ExprKind::Name) return namedType(context, expr.name.str(), expr.range);
  return refuse(context, Diag::Expected, expr.range, {"a type"});
}

MaybeType holderOf(Context& context, TypeKind kind, const Type& element, Var* graph, SourceRange range,
                   int64_t length) {
  const bool isArray = kind == TypeKind::Array;
  const std::string holder = isArray                        ? "an array"
                             : kind == TypeKind::Collection ? "a collection"
                                                            : "a property";
  if (!checkElement(context, holder, element, !isArray, range)) return std::nullopt;
  const Type type = ir::containerOf(kind, element, graph, length);
  if (isArray) return withinLimits(context, type, range);
  return fitsDevices(context, "an item of " + holder, element, range) ? MaybeType(type) : std::nullopt;
}

bool fitsDevices(Context& context, const std::string& what, const Type& type, SourceRange range) {
  if (sizeOf(type) <= maxSizeOnDevices) return true;
  context.failInCall(Diag::TooLargeForDevices, range, {what, toString(type)});
  return false;
}

Type withWeights(const Type& type) {
  if (!type.isGeneric() || type.element) return type;
  return ir::containerOf(type.kind, type.isDense() ? TypeKind::Double : TypeKind::Int);
}

int64_t sizeOf(const Type& type) {
  if (type.kind == TypeKind::Array) return type.length * sizeOf(*type.element);
  if (type.kind <= TypeKind::UChar) return 1;
  if (type.kind != TypeKind::Struct)
    return promoted(type).kind <= TypeKind::UInt || type.kind == TypeKind::Float ? 4 : 8;
  const auto roundUp = [](int64_t size, int64_t step) { return (size + step - 1) / step * step; };
  int64_t size = 0;
  for (const auto& field : type.record->fields)
    size = roundUp(size, alignmentOf(field.type)) + sizeOf(field.type);
  return roundUp(size, alignmentOf(type));
}

}  // namespace fal::sema
