// Takes a region round and round: its step, then the phases of the stage that the step asks for.
//
// Expects what advance.cl does, and each stage's work(c), which does chunks of the phase until none is left.
//
// On a device whose workers share coherent memory, one launch does many phases. A worker joins an open phase
// through the gate, and the last to leave it plans the next. No worker depends on another being scheduled:
// one that finds the gate closed lingers a short while and ends, and whoever is present does all the work.

#ifndef FAL_LINGER_SPINS
// Leaves a core to its other hardware thread for a moment.
#if defined(__clang__) && defined(__x86_64__)
#define FAL_RELAX() __builtin_ia32_pause()
#else
#define FAL_RELAX()
#endif

// About a millisecond, of which the first few microseconds are at full speed.
#define FAL_LINGER_SPINS (1 << 15)
#define FAL_EAGER_SPINS (1 << 12)
// A phase this cheap takes less time than it would to call the others.
#define FAL_SOLO_COST 512
#define FAL_PHASES_PER_LAUNCH (1 << 20)

FAL_INLINE fal_bool fal_join(fal_where control) {
  FAL_FOR (uint spins = 0, last = 0; spins < FAL_LINGER_SPINS; ++spins) {
    const uint gate = *(__global volatile uint*)&control->gate;
    if (gate & FAL_GATE_STOPPED) return false;
    // A closed gate is above any crew.
    if (gate < *(__global volatile uint*)&control->crew &&
        atomic_cmpxchg(&control->gate, gate, gate + 1) == gate)
      return true;
    if (gate != last) spins = 0;
    last = gate;
    if (spins > FAL_EAGER_SPINS) FAL_RELAX();
  }
  atomic_inc(&control->absent);
  return false;
}

// Closes the gate, since no chunk is left. Gives whether this worker is the last inside.
FAL_INLINE fal_bool fal_leave(fal_where control) {
  FAL_FOR (uint gate = *(__global volatile uint*)&control->gate;;) {
    const uint left = (gate - 1) | FAL_GATE_CLOSED;
    const uint seen = atomic_cmpxchg(&control->gate, gate, left);
    if (seen == gate) return left == FAL_GATE_CLOSED;
    gate = seen;
  }
}
#endif

#include "advance.cl"

FAL_INLINE void FAL_REGION(work)(FAL_CONTEXT* c, int stage) { FAL_DISPATCH(, work(c)); }

FAL_INLINE void FAL_REGION(rounds)(FAL_CONTEXT* c, int mode) {
  const fal_where control = c->worker.control;
  if (mode != FAL_RUN && control->gate == FAL_GATE_STOPPED) return;
  fal_bool alone = false;
  FAL_FOR (int phases = 0;; ++phases) {
    const fal_bool gated = mode == FAL_RUN && !alone;
    if (gated && !fal_join(control)) return;
    c->worker.alone = c->worker.exclusive = alone || c->worker.count == 1;
    if (mode != FAL_ADVANCE && control->position == FAL_AT_WORK) FAL_REGION(work)(c, control->stage);
    if (mode == FAL_WORK) return;
    if (gated && !fal_leave(control)) continue;

    const long cost = FAL_REGION(advance)(c);
    alone = cost < FAL_SOLO_COST;
    // A new launch brings back the workers that have left.
    const fal_bool short_handed = !alone && *(__global volatile uint*)&control->absent > 0;
    if (cost == 0 || short_handed || phases >= FAL_PHASES_PER_LAUNCH) {
      atomic_xchg(&control->gate, FAL_GATE_STOPPED);
      return;
    }
    if (mode == FAL_ADVANCE) return;
    if (alone) continue;
    // More workers than a phase can keep busy would only contend at the gate.
    control->crew = min(2 * cost / FAL_SOLO_COST, (long)c->worker.count);
    atomic_xchg(&control->gate, 0);
  }
}

#undef FAL_CONTEXT
#undef FAL_REGION
#undef FAL_STAGES
