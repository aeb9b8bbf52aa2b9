// Microbenchmarks. Each makes `count` accesses in each work-item, `stride` elements from its neighbour's,
// within the `mask` + 1 elements of `data`, which all hold one odd number. LOCAL_WORDS is a power of two.

__kernel void nothing(__global uint* result) {}

#define ARGUMENTS(space, type) \
  space const type *data, __global uint *result, uint count, uint stride, uint mask

// The address spaces differ only in how `table` is set.
#define TABLE_global(type) __global const type* table = data
#define TABLE_constant(type) __constant const type* table = data
#define TABLE_local(type)                                                               \
  __local type table[LOCAL_WORDS * sizeof(uint) / sizeof(type)];                        \
  for (uint i = get_local_id(0); i <= mask; i += get_local_size(0)) table[i] = data[i]; \
  barrier(CLK_LOCAL_MEM_FENCE)

// Independent reads. Each group streams through a part of its own.
#define BANDWIDTH(space, source, type)                                                                   \
  __kernel void read_##space##_##type(ARGUMENTS(source, type)) {                                         \
    TABLE_##space(type);                                                                                 \
    const uint leap = stride == 0 ? 1 : get_local_size(0) * stride;                                      \
    const uint first = get_group_id(0) * (mask / get_num_groups(0) & ~1023u) + get_local_id(0) * stride; \
    union {                                                                                              \
      type whole;                                                                                        \
      uint words[sizeof(type) / sizeof(uint)];                                                           \
    } sum = {0};                                                                                         \
    _Pragma("unroll 8") for (uint i = 0; i < count; ++i) sum.whole += table[(first + i * leap) & mask];  \
    uint all = 0;                                                                                        \
    for (uint i = 0; i < sizeof(type) / sizeof(uint); ++i) all |= sum.words[i];                          \
    if (all == 0) *result = 0;                                                                           \
  }

// Each read says where the next one is. A launch goes on from where the last one ended, which no cache holds.
#define LATENCY(space, source)                                            \
  __kernel void chase_##space(ARGUMENTS(source, uint)) {                  \
    TABLE_##space(uint);                                                  \
    uint place = *result + get_local_id(0) * stride;                      \
    for (uint i = 0; i < count; ++i) place += table[place & mask] * 1056; \
    barrier(CLK_GLOBAL_MEM_FENCE);                                        \
    if (get_local_id(0) == 0 || place == 1) *result = place;              \
  }

#define PROBES(space, source)     \
  BANDWIDTH(space, source, uint)  \
  BANDWIDTH(space, source, uint2) \
  BANDWIDTH(space, source, uint4) \
  BANDWIDTH(space, source, uint8) \
  LATENCY(space, source)

PROBES(global, __global)
PROBES(local, __global)
PROBES(constant, __constant)

__kernel void add_global(__global uint* data, __global uint* result, uint count, uint stride, uint mask) {
  uint sum = 0;
  for (uint i = 0; i < count; ++i)
    sum += atomic_add(data + ((get_global_id(0) + i * get_global_size(0)) * stride & mask), 2);
  if (sum == 0) *result = 0;
}

__kernel void add_local(__global uint* data, __global uint* result, uint count, uint stride, uint mask) {
  TABLE_local(uint);
  uint sum = 0;
  for (uint i = 0; i < count; ++i)
    sum += atomic_add(table + ((get_local_id(0) + i) * stride & mask), sum | 2);
  if (sum == 0) *result = 0;
}
