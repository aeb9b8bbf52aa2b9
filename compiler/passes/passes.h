// The passes, each in a file of its name, in the folder of its group. pipeline.cpp gives their order, on
// which they rely.
#pragma once

#include "compiler/ir/module.h"
#include "compiler/source/diagnostics.h"

namespace fal::ir {

// meaning/: what the program means.

/// Turns early exits into branches, opens scopes that nothing leaves, and folds the test of an update's
/// result into the update.
void structureControl(Module& module);

/// Propagates copies, folds constants, and removes values that nothing reads, with their checks.
void simplify(Module& module);

/// Gives neighbour loops their weight, and ties `getedge`, `e.src`, `e.dst` and `e.weight` to the loop around
/// them.
void bindEdges(Module& module);

/// Puts the changes that a parallel loop makes to a graph into logs, which host code applies after it. Makes
/// loops skip deleted points, and a serial loop that changes its own graph walk a copy of its list.
void logChanges(Module& module);

/// Leaves only parallel loops over points and edges, and loops over ranges and neighbours. A worklist becomes
/// rounds. From here on, Resize leaves new items as they happen to be, and a parallel loop has no Copy or
/// Swap.
void lowerDomains(Module& module);

/// In parallel loops, turns the assignments and guarded stores that spell an update or a claim into one.
void findUpdates(Module& module);

/// Reports the parallel loops that break the language's rules.
void checkRaces(const Module& module, const Sources& sources, Diagnostics& diagnostics);

// loops/: which loops there are.

/// Turns a parallel loop over edges into one over points and their out-edges. The rules are checked first,
/// since they do not promise that one iteration has all edges of a point.
void groupEdges(Module& module);

/// Spells out the check where a parallel loop takes one graph's point to another that may lack it. From here
/// on, a loop variable that stands bare as an index is in range, so passes may use it where the program did
/// not.
void checkForeignPoints(Module& module);

/// Gives the parts of offers the forms that the proofs know: `min` and `max` for choices, `<` and `>` for
/// tests against a property's first value, and a flag for a count of changes that is only compared with zero.
void respellOffers(Module& module);

/// Turns a repeated loop whose points take offers from their neighbours into one whose points make them, so
/// that a frontier can follow what changed.
void pushOffers(Module& module);

/// Puts companions, and others' writes to a field that its point stores to, off to a loop of their own.
void deferWrites(Module& module);

/// Turns additions to neighbours into sums over neighbours, and computes what depends on the source alone
/// once for each point.
void pullSums(Module& module);

/// Answers `hasEdge(p, w)`, where `p` is fixed in inner loops, from marks on the neighbours of `p`.
void markNeighbours(Module& module);

/// Moves declarations of properties and collections out of loops, and makes stages of the copies, swaps and
/// prints there, so that such loops can run on the device.
void keepLoopsOnDevice(Module& module);

/// Joins neighbouring loops over the same points that meet only in their own elements.
void fuseLoops(Module& module);

// schedules/: how each runs.

/// Makes a save point of each loop of `main` that holds a parallel loop or an intrinsic, but for those within
/// a loop that will stay on the device, and finds what is live there.
void markSavePoints(Module& module, bool loopsStayOnDevices);

/// Moves parallel loops into regions. With `withScalarCode`, a region also takes the scalar statements and
/// loops between and around them.
void outlineRegions(Module& module, bool withScalarCode);

/// Gives repeated stages their frontiers, and adds the statements that keep the candidates.
void inferFrontiers(Module& module);

/// Lets a stage that runs to a fixed point take its best keys first.
void orderFixedPoints(Module& module);

/// Gives repeated sums over neighbours to the tiled skeleton.
void tileSums(Module& module);

/// Removes the overflow check from counts of neighbours, which would keep their loops from being vectorised.
void uncheckCounts(Module& module);

/// Derives what each partition must hold and what partitions exchange after each stage, and has the step ask
/// for those exchanges. Must follow every pass that chooses a schedule.
void planExchanges(Module& module);

/// Lets a step stop at the end of a turn of a loop that is a save point, and go on from before that loop.
void pollInSteps(Module& module);

// lowering/: what the printers spell out.

/// Gives workers their own copies of the scalars that a stage only reads, and partial results for those that
/// it only updates. Marks the updates that no other worker can meet.
void privatise(Module& module);

/// Cuts each stage into the functions that its skeleton calls. It fills the folder stages/.
/// With `sifts`, a sweep may test a run of its points before it visits them.
void splitStages(Module& module, bool sifts);

/// Spells updates out as plain statements or as atomic exchanges.
void expandUpdates(Module& module);

/// Makes loop variables slots, and converts and checks every other point and edge where it indexes an array.
void assignSlots(Module& module);

/// Turns each step into a function that goes on after a given stage.
void resumeSteps(Module& module);
/// Lists what each region needs from the host, and the graphs whose weights are used.
void bindResources(Module& module);

/// Lets `parallel sections` run at the same time if they share only graphs and scalars that none of them
/// changes, and do no input or output. Others run in turn.
void separateSections(Module& module);

/// Makes `main` save at its save points, and find its way to one after a restart.
void resumeRuns(Module& module);

}  // namespace fal::ir
