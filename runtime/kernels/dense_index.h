// Checked indices of matrices and batches, for host and device. A failed check gives a place that exists.
#ifndef FAL_DENSE_INDEX_H
#define FAL_DENSE_INDEX_H
// NOLINTBEGIN

#include "dense_layout.h"

FAL_INLINE long fal_cell_among(fal_where w, long start, long rows, long columns, long i, long j, int row_site,
                               int column_site) {
  if (FAL_RARELY((ulong)i >= (ulong)rows || (ulong)j >= (ulong)columns)) {
    fal_index(w, i, rows, row_site);
    fal_index(w, j, columns, column_site);
    return -1;  // in the head's padding
  }
  return start + i * columns + j;
}

FAL_INLINE long fal_cell(fal_where w, FAL_GLOBAL const fal_dense* matrix, long i, long j, int row_site,
                         int column_site) {
  return fal_cell_among(w, 0, matrix->rows, matrix->columns, i, j, row_site, column_site);
}

FAL_INLINE long fal_member_cell(fal_where w, fal_member member, long i, long j, int row_site,
                                int column_site) {
  return fal_cell_among(w, member.start, member.rows, member.columns, i, j, row_site, column_site);
}

// NOLINTEND
#endif
