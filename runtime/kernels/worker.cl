// The worker of the CPU and FPGA schedules. gpu_worker.cl defines the same names.

// One work-item, which is its whole work-group.
typedef struct {
  fal_where control;
  int id;
  int count;
  fal_bool alone;      // no other worker runs
  fal_bool exclusive;  // no other worker writes the elements that this one does
} fal_worker;

FAL_INLINE fal_worker fal_this_worker(fal_where control, int workers) {
  const fal_worker worker = {control, FAL_EITHER(false, 0, get_group_id(0)), workers, false, false};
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

// Private collections do not move, nothing is gathered, and lists are not shared.
#define FAL_MAKE_ROOM(type, bag, binding, size)
#define FAL_GATHER(type, bag, binding)
#define FAL_APPEND_GATHERED(type, sink, bag, binding, item) \
  FAL_APPEND(type, c->worker.alone, bag, binding, item)
#define FAL_UPDATE_BY(operation, value, type, exclusive, address, old, wanted, next, done) \
  FAL_UPDATE(type, exclusive, address, old, wanted, next, done)
#define FAL_FOR_SHARE(arc, side, g, p, runs) \
  for (long arc = side##_begin(g, p); arc < side##_end(g, p); ++arc)

#include "queues.cl"
