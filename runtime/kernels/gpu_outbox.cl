// The outbox, in which a work-group gathers what it adds to queues and collections. The stage's first few
// sinks share it evenly. What finds no room goes straight to its place.

// Gives the sink's number. Every lane opens the same sinks in the same order.
FAL_INLINE int fal_open_sink(fal_worker* w, __global uint* size, __global void* items, uint room,
                             uint item_bytes, int binding) {
  if (w->announces && w->sinks < FAL_MOST_SINKS) {
    __local fal_sink* sink = w->group->sink + w->sinks;
    sink->size = size;
    sink->items = items;
    sink->room = room;
    sink->item_words = (item_bytes + 3) / 4;
    sink->binding = binding;
  }
  return w->sinks++;
}

FAL_INLINE uint fal_sink_words(int sinks) { return FAL_OUTBOX_WORDS >> (sinks > 2 ? 2 : sinks - 1) & ~1u; }

FAL_INLINE __local uint* fal_sink_items(__local fal_group* group, int sinks, int sink) {
  return (__local uint*)group->outbox + sink * fal_sink_words(sinks);
}

// A place among the sink's items, or -1.
FAL_INLINE int fal_hold(const fal_worker* w, int sink, uint item_bytes) {
  if (sink >= FAL_MOST_SINKS || item_bytes % 4 != 0) return -1;
  const uint place = atomic_inc(&w->group->sink[sink].held);
  return place < fal_sink_words(w->sinks) / (item_bytes / 4) ? place : -1;
}

#define FAL_HELD(type, sink) ((__local type*)fal_sink_items(c->worker.group, c->worker.sinks, sink))

#define FAL_GATHER(type, bag, binding) \
  fal_open_sink(&c->worker, &(bag)->size, FAL_ITEMS(type, bag), (bag)->capacity, sizeof(type), binding)
// The group delivers them all together.
#define FAL_DELIVER(type, sink, bag, binding)
#define FAL_APPEND_GATHERED(type, sink, bag, binding, item)         \
  do {                                                              \
    const int fal_place = fal_hold(&c->worker, sink, sizeof(type)); \
    if (fal_place >= 0)                                             \
      FAL_HELD(type, sink)[fal_place] = (item);                     \
    else                                                            \
      FAL_APPEND(type, false, bag, binding, item);                  \
  } while (0)

// Finds places for the items of each sink that is filling up, or of `all`. A barrier follows, and then
// fal_deliver.
FAL_INLINE void fal_reserve(const fal_worker* w, fal_bool all) {
  const int sinks = w->group->sinks;
  for (int number = w->lane; number < min(sinks, FAL_MOST_SINKS); number += FAL_GROUP_SIZE) {
    __local fal_sink* sink = w->group->sink + number;
    sink->leaving = 0;
    if (sink->held == 0 || (!all && 4 * sink->held * sink->item_words < fal_sink_words(sinks))) continue;
    const uint count = min(sink->held, fal_sink_words(sinks) / sink->item_words);
    sink->held = 0;
    sink->place = atomic_add(sink->size, count);
    if ((ulong)sink->place + count <= sink->room) {
      sink->leaving = count;
    } else {
      atomic_min(sink->size, sink->room);
      fal_request_room(w->control, sink->binding, (long)sink->place + count);
    }
  }
}

FAL_INLINE void fal_deliver(const fal_worker* w) {
  const int sinks = w->group->sinks;
  for (int number = 0; number < min(sinks, FAL_MOST_SINKS); ++number) {
    __local const fal_sink* sink = w->group->sink + number;
    __local const uint* items = fal_sink_items(w->group, sinks, number);
    for (uint i = w->lane; i < sink->leaving * sink->item_words; i += FAL_GROUP_SIZE)
      sink->items[(ulong)sink->place * sink->item_words + i] = items[i];
  }
}
