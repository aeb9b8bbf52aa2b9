// The worker of the CPU and FPGA schedules. gpu_worker.cl defines the same names.

#define FAL_OUTBOXES 6
#define FAL_OUTBOX_BYTES 2048

// One work-item, which is its whole work-group.
typedef struct {
  fal_where control;
  int id;
  int count;
  fal_bool alone;      // no other worker runs
  fal_bool exclusive;  // no other worker writes the elements that this one does
  // In a phase: room for the items that wait to join each collection, and how many they are.
  ulong (*outboxes)[FAL_OUTBOX_BYTES / sizeof(ulong)];
  uint held[FAL_OUTBOXES];
} fal_worker;

FAL_INLINE fal_worker fal_this_worker(fal_where control, int workers) {
  const fal_worker worker = {control, FAL_EITHER(false, 0, get_group_id(0)), workers, false, false, 0, {0}};
  return worker;
}

#if FAL_SCHEDULE_FPGA
#define FAL_REGION_KERNEL FAL_SERIAL_KERNEL
#else
#define FAL_REGION_KERNEL
#endif
#define FAL_LAUNCH_PARAMETERS __global fal_control *control, int mode, int workers
#define FAL_SET_WORKER(worker, region) worker = fal_this_worker(control, FAL_SCHEDULE_FPGA ? 1 : workers)

// Loops test this, since the values that follow a failure might keep them going for ever.
#define FAL_GOES_ON (!fal_failed(here))

// Takes the next chunk of the phase's items.
FAL_INLINE fal_bool fal_take_chunk(const fal_worker* w, long* first, long* last) {
  const uint chunk = FAL_EITHER(w->alone, w->control->cursor++, atomic_inc(&w->control->cursor));
  *first = chunk * w->control->chunk;
  *last = min(*first + w->control->chunk, w->control->items);
  return *first < *last && !fal_failed(w->control);
}

// Plans a phase of `items` in enough chunks to even out the workers, each a multiple of `least`.
FAL_INLINE void fal_plan_chunks(const fal_worker* w, int phase, long items, long least, long most) {
  w->control->phase = phase;
  w->control->items = items;
  w->control->chunk = max(clamp(items / (w->count * 16) / least * least, least, most), items >> 30);
}

// A worker's own collection among those that begin at `first`.
FAL_INLINE __global fal_bag* fal_private_bag(const fal_worker* w, __global fal_bag* first, ulong item_bytes) {
  return first + w->id * fal_bag_stride(first->capacity, item_bytes);
}

// Opens a phase whose body may add to collections.
#define FAL_COPY_WORKER(shared)                                   \
  FAL_COPY_CONTEXT(shared);                                       \
  ulong outboxes[FAL_OUTBOXES][FAL_OUTBOX_BYTES / sizeof(ulong)]; \
  c->worker.outboxes = outboxes

// A worker gathers the items for a shared collection, so that many take one atomic operation.
#define FAL_GATHERS(type, sink) \
  (!FAL_SCHEDULE_FPGA && sink < FAL_OUTBOXES && sizeof(type) <= FAL_OUTBOX_BYTES)
#define FAL_OUTBOX(type, sink) ((type*)c->worker.outboxes[sink % FAL_OUTBOXES])
#define FAL_HELD(sink) c->worker.held[sink % FAL_OUTBOXES]
#define FAL_GATHER(type, bag, binding)
#define FAL_DELIVER(type, sink, bag, binding)                                                      \
  if (FAL_GATHERS(type, sink) && FAL_HELD(sink) > 0) {                                             \
    const long fal_first = fal_bag_extend_by(here, c->worker.alone, bag, FAL_HELD(sink), binding); \
    FAL_FOR (long fal_i = 0; fal_first >= 0 && fal_i < FAL_HELD(sink); ++fal_i)                    \
      FAL_ITEMS(type, bag)[fal_first + fal_i] = FAL_OUTBOX(type, sink)[fal_i];                     \
    FAL_HELD(sink) = 0;                                                                            \
  }
#define FAL_APPEND_GATHERED(type, sink, bag, binding, item)                                                  \
  if (FAL_GATHERS(type, sink)) {                                                                             \
    FAL_OUTBOX(type, sink)[FAL_HELD(sink)++] = (item);                                                       \
    if (FAL_RARELY(FAL_HELD(sink) == FAL_OUTBOX_BYTES / sizeof(type))) FAL_DELIVER(type, sink, bag, binding) \
  } else                                                                                                     \
    FAL_APPEND(type, c->worker.alone, bag, binding, item)

// Private collections do not move, and lists are not shared.
#define FAL_MAKE_ROOM(type, bag, binding, size)
#define FAL_UPDATE_BY(operation, value, type, exclusive, address, old, wanted, next, done) \
  FAL_UPDATE(type, exclusive, address, old, wanted, next, done)
#define FAL_FOR_SHARE(arc, side, g, p, runs) \
  for (long arc = side##_begin(g, p); arc < side##_end(g, p); ++arc)

#include "queues.cl"
