// What the drivers of stdlib/dense/ pass to their kernels. This file is OpenCL C and C++ at once.
#ifndef DENSE_JOBS_H
#define DENSE_JOBS_H
// NOLINTBEGIN

// Element (i, j) of a matrix is number `start + i * row + j * column` of its buffer.
typedef struct {
  long start;
  long row;
  long column;
} dense_steps;

// An m by k matrix times a k by n one. A task does `rows` by `columns` of the result over `slice` of k; the
// result of each further slice lies `apart` values after the last.
typedef struct {
  long m, n, k;
  long rows, columns, slice, apart;
  int depth;  // how much of k one pass over the result covers
  int packs;  // whether the right factor is copied into panels first
} dense_product;

// Rows `from` up to `to` of the results `first` up to `last` of a batch.
typedef struct {
  int first, last;
  int from, to;
} dense_members;

// One step of LU on a panel's top rows and the `rows` below them. The panel, `width` wide, swaps rows in the
// columns before `left`, and updates the columns `from` up to `to`. Meanwhile the next panel, `next_rows` by
// `next`, is factored.
typedef struct {
  long rows;
  long left, from, to;
  long next_rows;
  int width, next;
  int columns;  // of a task
  int whole;    // if not, the rows are swapped already and the next panel is in its buffer
} dense_elimination;

// A panel's buffer begins with this. Its values follow row by row.
#define DENSE_WIDEST_PANEL 510
typedef struct {
  int pivots[DENSE_WIDEST_PANEL];  // row i was swapped with this one, counted from the panel's top
  int first_zero;                  // the first column without a pivot, or -1
  int pad;
} dense_panel;

// What is found of a pivot or of a tridiagonal system.
enum { DENSE_SOUND, DENSE_NOISE, DENSE_NOT_FINITE };

// The columns that LU factors one by one.
#define DENSE_STRIP 8
// A task of a CPU sorts this many tridiagonal systems by size, and solves them in groups, a system to a lane.
#define DENSE_SYSTEMS_PER_TASK 64
#define DENSE_SYSTEMS_AT_ONCE 4
// What a row of ratings costs apart from its entries, in entries.
#define DENSE_ROW_COST 16

// NOLINTEND
#endif
