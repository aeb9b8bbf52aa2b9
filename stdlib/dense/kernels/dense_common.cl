// What every dense program begins with.
//
// Expects REAL, and either GROUP, the work-items of a work-group on a GPU, or LANES, the values in a vector
// register. Without GROUP a work-group is one work-item, a *worker*.

#pragma OPENCL FP_CONTRACT ON

#define FAL_GLOBAL __global
#include "dense_jobs.h"
#include "dense_layout.h"

#define INLINE static inline __attribute__((always_inline))
// LLVM would split each 512-bit vector in two, and a tile would no longer fit the registers.
#if defined(__clang__) && defined(__x86_64__)
#define APART static __attribute__((noinline, min_vector_width(512)))
#else
#define APART static __attribute__((noinline))
#endif
#define UNROLLED_FOR _Pragma("unroll") for
#define TWICE_UNROLLED_FOR _Pragma("unroll 2") for
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

typedef REAL real;
typedef JOIN(REAL, 4) real4;
typedef JOIN(REAL, 8) real8;

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#define ANY_ORDER _Pragma("clang fp reassociate(on)")
#define AS_WRITTEN _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
// Keeps a pointer in a register, where the compiler would work it out from another at each use.
#define KEEP(pointer) __asm__("" : "+r"(pointer))
#else
#define PREFETCH(address)
#define KEEP(pointer)
#define ANY_ORDER
#define AS_WRITTEN
#endif
#define PLAIN_FOR AS_WRITTEN for
#define CACHE_LINE (64 / (int)sizeof(real))

typedef struct {
  __global real* at;
  long row;
  long column;
} view;

#define VIEW_PARAMETER(name) __global real *name##_buffer, dense_steps name##_steps
#define VIEW(name) view_of(name##_buffer + name##_steps.start, name##_steps.row, name##_steps.column)
#define AT(v, i, j) (v).at[(i) * (v).row + (j) * (v).column]

INLINE view view_of(__global real* at, long row, long column) {
  const view v = {at, row, column};
  return v;
}
INLINE view corner(view v, long i, long j) { return view_of(&AT(v, i, j), v.row, v.column); }
INLINE long ceiling(long a, long b) { return (a + b - 1) / b; }

// Every kernel's first parameter is `tickets`. EACH_TASK gives each task to one work-group, and EACH_OF_GROUP
// shares a loop among that group's work-items.
#if FAL_SCHEDULE_GPU

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define EACH_TASK(task, count) const long task = get_group_id(0);
#define EACH_OF_GROUP(i, first, last) for (long i = (first) + get_local_id(0); i < (last); i += GROUP)
#define TOGETHER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define SHARED __local

// Gives every work-item the sum over the group. `room` has GROUP places.
INLINE real group_sum(__local real* room, real value) {
  const int me = get_local_id(0);
  room[me] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  real part = 0;
  for (int i = me; me < 8 && i < GROUP; i += 8) part += room[i];
  if (me < 8) room[me] = part;
  barrier(CLK_LOCAL_MEM_FENCE);
  real sum = 0;
  for (int i = 0; i < 8 && i < GROUP; ++i) sum += room[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}

#else

#if FAL_SCHEDULE_FPGA
#define KERNEL FAL_SERIAL_KERNEL __kernel void
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
#endif
#define EACH_TASK(task, count) \
  for (long task = -1, tasks = (count); (task = next_task(tickets, task, tasks)) < tasks;)
#define EACH_OF_GROUP(i, first, last) for (long i = (first); i < (last); ++i)
#define TOGETHER()
#define SHARED __global
#define group_sum(room, value) (value)

// Whoever draws a launch's last ticket leaves the counter ready for the next launch.
INLINE long next_task(__global uint* tickets, long last, long tasks) {
  if (!tickets) return tasks;
#if FAL_SCHEDULE_FPGA
  return last + 1;
#else
  const uint ticket = atomic_inc(tickets);
  if (ticket == tasks + get_num_groups(0) - 1) atomic_xchg(tickets, 0);
  return ticket;
#endif
}

typedef JOIN(REAL, LANES) lanes;

// A load may reach past the end of a row, or of a buffer, which has slack for it.
#ifdef __clang__
typedef lanes __attribute__((aligned(sizeof(real)))) unaligned_lanes;
#define LOAD(address) (*(__global const unaligned_lanes*)(address))
#define STORE(address, value) (*(__global unaligned_lanes*)(address) = (value))
#else
#define LOAD(address) JOIN(vload, LANES)(0, address)
#define STORE(address, value) JOIN(vstore, LANES)(value, 0, address)
#endif

#endif
