// How a matrix, a vector or a batch lies in memory. This file is OpenCL C and C++ at once.
#ifndef FAL_DENSE_LAYOUT_H
#define FAL_DENSE_LAYOUT_H
// NOLINTBEGIN

// The head. A matrix's values follow row by row, and a vector is one column. A batch has `rows` members,
// whose table comes before their values.
typedef struct {
  long rows;
  long columns;
  long pad[14];
} fal_dense;

typedef struct {
  long start;  // counts values from the end of the head
  int rows;
  int columns;
} fal_member;

#define FAL_VALUES(type, head) ((FAL_GLOBAL type*)((head) + 1))

// NOLINTEND
#endif
