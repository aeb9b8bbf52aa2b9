// What every kernel file begins with.
#ifndef FAL_PRELUDE_CL
#define FAL_PRELUDE_CL

// The host does not fuse either, and an expression must have one value wherever it is evaluated.
#pragma OPENCL FP_CONTRACT OFF

// OpenCL's own prefetch() does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FAL_PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#define FAL_RARELY(condition) __builtin_expect(condition, 0)
#define FAL_LOWEST_BIT(word) __builtin_ctz(word)
#define FAL_ANY_ORDER _Pragma("clang fp reassociate(on)")
// Unrolling a short or rare loop only slows the build.
#define FAL_AS_WRITTEN _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#else
#define FAL_PREFETCH(address)
#define FAL_RARELY(condition) (condition)
#define FAL_LOWEST_BIT(word) (31 - (int)clz((word) & -(word)))
#define FAL_ANY_ORDER
#define FAL_AS_WRITTEN
#endif

// Leaves a core to its other hardware thread for a moment.
#if defined(__clang__) && defined(__x86_64__)
#define FAL_RELAX() __builtin_ia32_pause()
#else
#define FAL_RELAX()
#endif

#include "layout.h"

typedef __global fal_control* fal_where;

// One work-item, which is its whole work-group.
typedef struct {
  fal_where control;
  int id;
  int count;
  fal_bool alone;      // no other worker runs
  fal_bool exclusive;  // no other worker writes the elements that this one does
} fal_worker;

// A phase is a function of its own, which builds much faster than one huge kernel. It works on its own copy
// of the context, which then lives in registers.
#define FAL_PHASE static __attribute__((noinline))
#define FAL_COPY_CONTEXT(shared) \
  FAL_CONTEXT copy = *(shared);  \
  FAL_CONTEXT* const c = &copy

// Generated code passes this to its checks.
#define here (c->worker.control)

FAL_INLINE fal_worker fal_this_worker(fal_where control, int workers) {
  const fal_worker worker = {control, get_group_id(0), workers, false, false};
  return worker;
}

// Gives whether this is the first failure, whose operands the caller then writes.
FAL_INLINE fal_bool fal_claim_failure(fal_where w, int site) {
  return atomic_cmpxchg(&w->failure, 0, site) == 0;
}

FAL_INLINE void fal_fail(fal_where w, int site, long a, long b) {
  if (!fal_claim_failure(w, site)) return;
  w->operands[0] = a;
  w->operands[1] = b;
}

// Loops test this, since the values that follow a failure might keep them going for ever.
FAL_INLINE fal_bool fal_failed(fal_where w) { return *(__global volatile int*)&w->failure != 0; }

// Gives whether the caller is to write the operands. Only a stage of one item prints.
FAL_INLINE fal_bool fal_claim_print(fal_where w, int site, int stream) {
  if (fal_failed(w)) return false;
  w->printing = site;
  w->stream = stream;
  return true;
}

// A floating operand of a failure travels as its bits.
#if FAL_HAS_DOUBLE
FAL_INLINE long fal_bits_double(double x) { return as_long(x); }
FAL_INLINE long fal_bits_float(float x) { return as_long((double)x); }
#else
FAL_INLINE long fal_bits_float(float x) {
  const long bits = as_uint(x);
  const long exponent = bits >> 23 & 255;
  const long widened = exponent == 0 ? 0 : exponent == 255 ? 2047 : exponent + 896;
  return bits >> 31 << 63 | widened << 52 | (bits & 0x7fffff) << 29;
}
#endif

#define fal_high_product mul_hi

// Takes the next chunk of the phase's items.
FAL_INLINE fal_bool fal_take_chunk(const fal_worker* w, long* first, long* last) {
  const uint chunk = w->alone ? w->control->cursor++ : atomic_inc(&w->control->cursor);
  *first = chunk * w->control->chunk;
  *last = min(*first + w->control->chunk, w->control->items);
  return *first < *last && !fal_failed(w->control);
}

// How many of `items` fall to the partitions before this one.
FAL_INLINE long fal_dealt(fal_where control, long items, int partition) {
  const int partitions = FAL_PARTITIONED ? control->partitions : 1;
  return items / partitions * partition + min(items % partitions, (long)partition);
}

// Plans a phase of `items` in enough chunks to even out the workers, each a multiple of `least`.
FAL_INLINE void fal_plan_chunks(const fal_worker* w, int phase, long items, long least, long most) {
  w->control->phase = phase;
  w->control->items = items;
  w->control->chunk = max(clamp(items / (w->count * 16) / least * least, least, most), items >> 30);
}

#include "arithmetic.h"
#include "updates.cl"

// These build on the two above.
#include "bag.cl"
#include "candidates.cl"
#include "graph.h"
#include "set.h"

#endif
