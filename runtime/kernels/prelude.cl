// What every kernel file begins with.
#ifndef FAL_PRELUDE_CL
#define FAL_PRELUDE_CL

// The host does not fuse either, and an expression must have one value wherever it is evaluated.
#pragma OPENCL FP_CONTRACT OFF

// OpenCL's own prefetch() does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && !defined(INTELFPGA_CL)
#define FAL_ON_CPU 1
#define FAL_PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#define FAL_RARELY(condition) __builtin_expect(condition, 0)
#define FAL_LOWEST_BIT(word) __builtin_ctz(word)
#define FAL_ANY_ORDER _Pragma("clang fp reassociate(on)")
// A `for` that stays as it is written. Unrolling a short or rare loop only slows the build.
#define FAL_FOR _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)") for
#else
#define FAL_ON_CPU 0
#define FAL_PREFETCH(address)
#define FAL_RARELY(condition) (condition)
#define FAL_LOWEST_BIT(word) (31 - (int)clz((word) & -(word)))
#define FAL_ANY_ORDER
#define FAL_FOR for
#endif

// The first two lines of a point's list, or of its weights.
#define FAL_ENDS_OF(side, g) side##_ends(g)
#define FAL_WEIGHTS_OF(side, g, type) (&side##_weight(type, g, 0))
#define FAL_PREFETCH_LIST(array, side, g, p) \
  FAL_PREFETCH(array + side##_begin(g, p));  \
  FAL_PREFETCH(array + side##_begin(g, p) + 15)
// Short lists are those of meshes and roads. They lie close together, and so do their neighbours.
#define FAL_HAS_LONG_LISTS(g) ((g)->shape.edges >= 8L * (g)->shape.points)
// For a sweep that is about to walk the list of `p`. Where few points walk theirs, few such requests are
// wasted; where most do, most lists have been asked for. The slack after the bounds allows for the points too
// many. Short lists are one stream, which a core does not follow far enough ahead by itself.
#define FAL_PREFETCH_LATER_LIST(array, side, g, p)              \
  if (FAL_HAS_LONG_LISTS(g)) {                                  \
    FAL_PREFETCH_LIST(array, side, g, p + 16);                  \
  } else {                                                      \
    FAL_PREFETCH(side##_bounds(g) + fal_bounds_at(g, p + 256)); \
    FAL_PREFETCH(array + side##_begin(g, p) + 384);             \
  }

// `plain` if no other worker can interfere, and otherwise `atomic`. An FPGA has only one worker.
#if FAL_SCHEDULE_FPGA
#define FAL_EITHER(exclusive, plain, atomic) (plain)
#define FAL_FRESH
#else
#define FAL_EITHER(exclusive, plain, atomic) ((exclusive) ? (plain) : (atomic))
#define FAL_FRESH volatile
#endif

#include "layout.h"

typedef __global fal_control* fal_where;

// On a CPU a phase is a function of its own, which builds much faster than one huge kernel. It works on its
// own copy of the context, which then lives in registers.
#if FAL_ON_CPU
#define FAL_PHASE static __attribute__((noinline))
#else
#define FAL_PHASE FAL_INLINE
#endif
#define FAL_COPY_CONTEXT(shared) \
  FAL_CONTEXT copy = *(shared);  \
  FAL_CONTEXT* const c = &copy

// Generated code passes this to its checks.
#define here (c->worker.control)

// Calls a function of the stage numbered `stage`, such as FAL_DISPATCH(return, plan(c)).
#define FAL_DISPATCH(use, call) FAL_STAGES(FAL_CASE, use, call)
#define FAL_CASE(number, name, use, call) \
  if (stage == number) use name##_##call;

// Gives whether this is the first failure, whose operands the caller then writes.
FAL_INLINE fal_bool fal_claim_failure(fal_where w, int site) {
  return FAL_EITHER(false, w->failure == 0 && (w->failure = site), atomic_cmpxchg(&w->failure, 0, site) == 0);
}

FAL_INLINE void fal_fail(fal_where w, int site, long a, long b) {
  if (!fal_claim_failure(w, site)) return;
  w->operands[0] = a;
  w->operands[1] = b;
}

FAL_INLINE fal_bool fal_failed(fal_where w) { return *(__global FAL_FRESH int*)&w->failure != 0; }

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

// How many of `items` fall to the partitions before this one.
FAL_INLINE long fal_dealt(fal_where control, long items, int partition) {
  const int partitions = FAL_PARTITIONED ? control->partitions : 1;
  return items / partitions * partition + min(items % partitions, (long)partition);
}

#include "arithmetic.h"
#include "updates.cl"

// These build on the two above.
#include "bag.cl"
#include "graph.h"
#include "set.h"

// The schedule's worker, and what builds on it.
#include "worker.cl"

// It builds on the bitmaps of candidates.
#include "marks.cl"

#endif
