// One point's neighbours, kept so that a loop can ask for each of many others whether it is one.

typedef struct {
  __global uint* bits;  // clear between points
  // A short list is held in a vector instead, which takes no loop and so no branch that may go wrong.
  fal_bool is_short;
  int8 few;
} fal_marks;

FAL_INLINE fal_marks fal_marks_at(__global uint* bits) {
  const fal_marks marks = {bits, false, (int8)(FAL_NONE)};
  return marks;
}

// Marks come off all together, so clearing one may clear its whole word. Every array has slack to read into.
FAL_INLINE void fal_mark_list(fal_marks* marks, __global const int* list, int size, fal_bool mark) {
  marks->is_short = size <= 8;
  if (marks->is_short)
    marks->few = vload8(0, list) | ((int8)(0, 1, 2, 3, 4, 5, 6, 7) >= size);
  else
    for (int i = 0; i < size; ++i)
      marks->bits[list[i] >> 5] = mark ? marks->bits[list[i] >> 5] | 1u << (list[i] & 31) : 0;
}

#define FAL_MARK(marks, side, g, p, mark) \
  fal_mark_list(&marks, side##_ends(g) + side##_begin(g, p), side##_degree(g, p), mark)

FAL_INLINE fal_bool fal_any_of_8(int8 lanes) {
  const int4 four = lanes.lo | lanes.hi;
  const int2 two = four.lo | four.hi;
  return (two.x | two.y) != 0;
}

FAL_INLINE fal_bool fal_is_marked(const fal_marks* marks, int p) {
  return marks->is_short ? fal_any_of_8(marks->few == p) : fal_has_bit(marks->bits, p);
}
