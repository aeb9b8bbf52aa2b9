// What a generated library with matrices or vectors includes instead of arguments.h.
#pragma once

#include "runtime/library/arguments.h"
#include "runtime/program/dense.h"

namespace fal::rt {

void takeValues(const char* name, long rows, long columns, const void* values, size_t count, Dense& dense);

template <class T>
void take(const char* name, const std::vector<T>& given, Vector& vector) {
  takeValues(name, static_cast<long>(given.size()), 1, given.data(), given.size(), vector);
}

template <class T>
void take(const char* name, const falc::Matrix<T>& given, Matrix& matrix) {
  takeValues(name, given.rows, given.columns, given.values.data(), given.values.size(), matrix);
}

template <class T>
void give(Dense& dense, std::vector<T>& given) {
  const T* values = reinterpret_cast<const T*>(dense.values());
  given.assign(values, values + dense.rows() * dense.columns());
}

template <class T>
void give(Matrix& matrix, falc::Matrix<T>& given) {
  give(matrix, given.values);
  given.rows = matrix.rows();
  given.columns = matrix.columns();
}

}  // namespace fal::rt
