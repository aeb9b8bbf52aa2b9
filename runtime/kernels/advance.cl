// What one worker does between phases: the region's step, and the plan of the stage that it asks for.
//
// Expects FAL_CONTEXT, FAL_STAGES for FAL_DISPATCH, and:
// - FAL_REGION(step)(c, after) runs the scalar code that follows the stage `after`. It gives the next
//   stage, 0 at the end, or a negative number to hand over to the driver.
// - Each stage's plan(c) prepares its next phase and gives a guess of its cost in edges, or 0 if it is done.

FAL_INLINE long FAL_REGION(plan)(FAL_CONTEXT* c, int stage) {
  FAL_DISPATCH(return, plan(c))
  return 0;
}

// Gives the cost of the next phase, or 0 if it is the driver's turn.
FAL_INLINE long FAL_REGION(advance)(FAL_CONTEXT* c) {
  const fal_where control = c->worker.control;
  c->worker.alone = c->worker.exclusive = true;
  if (control->printing != 0) return 0;
  while (!fal_failed(control)) {
    if (control->position == FAL_AT_STEP) {
      control->stage = FAL_REGION(step)(c, control->stage);
      if (control->stage == 0 || fal_failed(control)) break;
      if (control->stage < 0) return 0;
      control->position = FAL_AT_STAGE;
      control->phase = FAL_BEGUN;
      control->spent = 0;
    }
    const long cost = FAL_REGION(plan)(c, control->stage);
    if (cost > 0) {
      control->position = FAL_AT_WORK;
      control->cursor = 0;
      control->rounds += 1;
      control->spent += cost;
      return cost;
    }
    control->position = FAL_AT_STEP;
    if (control->watched) return 0;
  }
  control->position = FAL_AT_END;
  return 0;
}
