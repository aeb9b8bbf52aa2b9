// The definitions of the types that one generated file uses, each written at its first use.
#pragma once

#include "codegen/vocabulary.h"

namespace fal::codegen {

class TypeTable {
 public:
  explicit TypeTable(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  /// An array is a struct with one field, `at`, so that it is a value like any other.
  std::string nameOf(const ir::Type& type);
  /// What a kernel's pointer to an object other than a graph points at.
  std::string storageOf(const ir::Type& object);
  std::string fieldName(const ir::StructType& record, int64_t number);

  // Functions for a type, by name.
  std::string zero(const ir::Type& type);
  /// Orders structs field by field.
  std::string less(const ir::Type& type);
  std::string contains(const ir::Type& item);
  /// For kernels only.
  std::string sort(const ir::Type& item);

  const std::string& definitions() const { return out_.text(); }

 private:
  /// Names a helper, and gives whether it has yet to be written.
  bool isNew(const ir::Type& type, const char* what, std::string& name);

  Vocabulary& vocabulary_;
  Writer out_;
  std::set<std::string> defined_;
};

/// The spelling of a constant.
std::string literal(const ir::ExprNode& constant);

}  // namespace fal::codegen
