// Memory that kernels and their driver both read. This file is OpenCL C and C++ at once.
#ifndef FAL_LAYOUT_H
#define FAL_LAYOUT_H
// NOLINTBEGIN

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define FAL_GLOBAL __global
#define FAL_INLINE static inline __attribute__((always_inline))
// A device's `bool` has no fixed size.
typedef uchar fal_bool;
typedef char fal_char;
#else
#define FAL_GLOBAL
#define FAL_INLINE inline
typedef bool fal_bool;
typedef signed char fal_char;
typedef unsigned char uchar;
typedef unsigned int uint;
typedef unsigned long ulong;
static_assert(sizeof(long) == 8, "OpenCL's long has 64 bits");
#endif

#define FAL_NONE (-1)
#define FAL_OPERANDS 8
#define FAL_MOST_ITEMS 2147483647L

// The gate counts the workers inside a phase, below these two flags.
#define FAL_GATE_CLOSED 0x10000u
#define FAL_GATE_STOPPED 0x20000u

// The phase of a stage that has just begun.
#define FAL_BEGUN 0

// What a region does next.
enum { FAL_AT_STEP, FAL_AT_STAGE, FAL_AT_WORK, FAL_AT_END };

// What one launch of a region's kernel does: rounds of all of it, or one half of one round.
enum { FAL_RUN, FAL_WORK, FAL_ADVANCE };

// Where a phase of the GPU schedule takes its rows from: the stage's items, the pieces of the lists that were
// too long for one work-group, or the items that wait for those pieces.
enum { FAL_FROM_ITEMS, FAL_FROM_PIECES, FAL_FROM_HUBS };

// What the GPU schedule adds to the control block.
typedef struct {
  // The driver's settings, which docs/devices.md describes.
  int lane_arcs;
  int piece_arcs;
  int solo_cost;
  int round_arcs;
  int workspace_bytes;
  // The phase.
  int source;
  int crew;        // how many work-groups take part
  int lane_shift;  // the log of how many arcs a lane follows
  int resumes;     // whether the items have more to do after their pieces
  uint pieces;
} fal_groups;

// The head of a region's state. What workers contend for has cache lines of its own.
typedef struct {
  uint gate;
  uint absent;  // workers that have left this launch
  uint crew;    // how many may be inside at once
  uint pad0[29];
  uint cursor;  // the next chunk of the phase
  uint pad1[31];

  int position;
  int stage;
  int phase;
  int unfinished;  // a best-first stage spent its budget and has candidates left
  long base;       // the first item of this partition
  long items;
  long chunk;
  long rounds;
  long spent;   // the cost of the stage's phases so far
  long budget;  // the cost after which a best-first stage stops for an exchange
  int partition;
  int partitions;
  fal_groups groups;
  long watched;  // whether the driver wants a turn at the end of each stage, to time it
  long active;   // the candidates of the last round that had any

  // The first failed check: a site from 1 up, or minus one minus the number of a binding that must grow.
  int failure;
  // Or the site of a line that the driver is to print, and its stream.
  int printing;
  long operands[FAL_OPERANDS];
  long stream;
  long pad3[6];
} fal_control;

// A graph, and a partition's view of it.
typedef struct {
  long edges;
  long arcs;  // the out-edges of the partition's own points
  int points;
  int slots;  // own points and mirrors. Arrays have one more, for every point that the partition lacks.
  int first;  // the slot of the first own point; 0 unless slots are indices
  int owned;
  int undirected;
  int max_degree;   // of the out-edges, and of the in-edges if they are in use
  int changed;      // 1 if the lists have gaps, so that each slot has two bounds, and arcs are not edges
  long edge_holes;  // indices of deleted edges, which edge properties still have room for
} fal_shape;

// An edge of a graph that has changed is its index and, above that, a stamp that says how many edges had the
// index before it. So a deleted edge is known for one even after its index has been taken again.
#define FAL_INDEX_BITS 40
#define FAL_VACANT 0x80000000u
typedef struct {
  int source;
  int target;
  uint stamp;
} fal_edge_record;

// The head of a collection; its items follow.
typedef struct {
  uint size;
  uint capacity;
  uint pool;  // on a GPU, how many heads a private collection lies beyond its group's pool
  uint pad[29];
} fal_bag;

#define FAL_ITEMS(type, bag) ((FAL_GLOBAL type*)((bag) + 1))

// The count may overshoot for a moment when room runs out.
FAL_INLINE long fal_bag_size(FAL_GLOBAL const fal_bag* bag) {
  return bag->size < bag->capacity ? bag->size : bag->capacity;
}

// A worker's private collections lie this many heads apart.
FAL_INLINE ulong fal_bag_stride(ulong capacity, ulong item_bytes) {
  return 1 + (capacity * item_bytes + sizeof(fal_bag) - 1) / sizeof(fal_bag);
}

// On a GPU they are pools, one for each work-group, in which each work-item first has room for this many.
FAL_INLINE ulong fal_first_capacity(ulong item_bytes) { return 255 / item_bytes + 1; }

// The candidates of a stage: this head, a tally for each worker, two bitmaps, and two queues for each worker.
// One side holds this round's candidates while the other collects the next round's.
typedef struct {
  int side;       // the collecting one
  int stale;      // the candidates are unknown until a scan
  int deferring;  // candidates beyond the limit wait
  int uniform;    // all candidates have the best key
  int marking;    // the collecting side's bitmap is kept; otherwise only its queues are
  int marked;     // the same of the other side
  // Keys, each stored in its own type.
  long limit;
  long best;
  long level;
  long horizon;
  long flood_budget;
  long edges;     // the last guess of the edges of a round's candidates
  long surveyed;  // on a GPU, how many they were then
  float swell;    // how many times as many edges the last rounds followed, with their floods
  int scans;      // since the keys changed
  long window;    // the first level of those by which the points are sorted
  long sorted;    // where the points of this round's level begin
  long pad[3];
} fal_frontier;

typedef struct {
  uint cursor;
  uint pad0;
  uint count[2];
  long least;
  long greatest;
  long flood_edges;
  long pad1[11];
} fal_tally;

FAL_INLINE int fal_bitmap_words(int points) { return (points / 1024 + 1) * 32; }

// Past this many candidates, reading the bitmap costs less than it gains by visiting them in order.
FAL_INLINE int fal_queue_capacity(int points) { return (points / 2048 + 2) * 32; }

// How many levels the points are sorted by at once.
FAL_INLINE int fal_level_window(int points) { return points < 1 << 17 ? points / 8 + 16 : 1 << 14; }

// What that adds to a frontier: a count for each worker and level, and the points.
FAL_INLINE ulong fal_sorting_bytes(int points, int workers) {
  return ((ulong)workers * fal_level_window(points) + points) * sizeof(int);
}

FAL_INLINE ulong fal_frontier_bytes(int points, int workers, int queue_capacity) {
  const ulong words = fal_bitmap_words(points) + (ulong)workers * queue_capacity;
  return sizeof(fal_frontier) + workers * sizeof(fal_tally) + 2 * words * sizeof(uint);
}

// NOLINTEND
#endif
