// A graph's arrays as generated code reads them, on host and device. Points are slots here. An *arc* is a
// place in the out-edges or the in-edges; among the out-edges it is also the edge, until the graph changes.
#ifndef FAL_GRAPH_H
#define FAL_GRAPH_H
// NOLINTBEGIN

// Only a program that changes a graph pays for what follows from that.
#ifndef FAL_CHANGING
#define FAL_CHANGING 0
#endif
#define FAL_CHANGED(g) (FAL_CHANGING ? (g)->shape.changed : 0)

// Only the arrays that the code uses are set.
typedef struct {
  fal_shape shape;
  FAL_GLOBAL const long* out_bounds;
  FAL_GLOBAL const int* out_ends;
  FAL_GLOBAL const void* out_weights;
  FAL_GLOBAL const long* in_bounds;
  FAL_GLOBAL const int* in_ends;
  FAL_GLOBAL const void* in_weights;
  FAL_GLOBAL const long* in_edges;
  FAL_GLOBAL const int* sources;
  FAL_GLOBAL const int* indices;
  FAL_GLOBAL const int* slots;
  // These are null, even if they are used, until the graph has changed.
  FAL_GLOBAL const long* out_edges;
  FAL_GLOBAL const fal_edge_record* edge_records;
  FAL_GLOBAL const long* edge_list;
  FAL_GLOBAL const fal_bool* deleted;
} fal_graph;

// A partition that holds the whole graph has no tables: its slots are indices.
FAL_INLINE int fal_index_of(const fal_graph* g, long slot) {
  return FAL_PARTITIONED && g->indices ? g->indices[slot] : (int)slot;
}

// `slots` lists the slots in the order of their indices.
FAL_INLINE int fal_slot_of(const fal_graph* g, int index) {
  if (!FAL_PARTITIONED || !g->slots) return index;
  if (g->shape.slots == g->shape.points) return g->slots[index];
  int first = 0;
  for (int last = g->shape.slots; first < last;) {
    const int middle = first + (last - first) / 2;
    if (g->indices[g->slots[middle]] < index)
      first = middle + 1;
    else
      last = middle;
  }
  return first < g->shape.slots && g->indices[g->slots[first]] == index ? g->slots[first] : g->shape.slots;
}

// Where a slot's two bounds are, among all.
FAL_INLINE long fal_bounds_at(const fal_graph* g, long p) { return (void)g, p << FAL_CHANGED(g); }

#define FAL_SIDE(side)                                                                                   \
  FAL_INLINE FAL_GLOBAL const long* fal_##side##_bounds(const fal_graph* g) { return g->side##_bounds; } \
  FAL_INLINE FAL_GLOBAL const int* fal_##side##_ends(const fal_graph* g) { return g->side##_ends; }      \
  FAL_INLINE long fal_##side##_begin(const fal_graph* g, long p) {                                       \
    return g->side##_bounds[fal_bounds_at(g, p)];                                                        \
  }                                                                                                      \
  FAL_INLINE long fal_##side##_end(const fal_graph* g, long p) {                                         \
    return g->side##_bounds[fal_bounds_at(g, p) + 1];                                                    \
  }                                                                                                      \
  FAL_INLINE int fal_##side##_degree(const fal_graph* g, long p) {                                       \
    return (int)(fal_##side##_end(g, p) - fal_##side##_begin(g, p));                                     \
  }                                                                                                      \
  FAL_INLINE int fal_##side##_neighbour(const fal_graph* g, long arc) { return g->side##_ends[arc]; }    \
  FAL_INLINE long fal_##side##_arc(fal_where w, const fal_graph* g, long p, long i, int site) {          \
    const long checked = fal_index(w, i, fal_##side##_degree(g, p), site);                               \
    return fal_##side##_begin(g, p) + checked;                                                           \
  }
FAL_SIDE(out)
FAL_SIDE(in)

// The first arc from the slot `from` to the point with the index `to`, or FAL_NONE.
FAL_INLINE long fal_arc_between(const fal_graph* g, long from, int to) {
  long first = fal_out_begin(g, from);
  long count = fal_out_end(g, from) - first;
  if (count == 0) return FAL_NONE;
  while (count > 1) {
    const long half_count = count / 2;
    first += fal_index_of(g, g->out_ends[first + half_count - 1]) < to ? half_count : 0;
    count -= half_count;
  }
  return fal_index_of(g, g->out_ends[first]) == to ? first : FAL_NONE;
}

FAL_INLINE long fal_edge_index(long edge) { return edge & ((1L << FAL_INDEX_BITS) - 1); }
FAL_INLINE long fal_out_edge(const fal_graph* g, long arc) {
  return FAL_CHANGED(g) ? g->out_edges[arc] : arc;
}
FAL_INLINE int fal_source(const fal_graph* g, long edge) {
  return FAL_CHANGED(g) ? g->edge_records[fal_edge_index(edge)].source : g->sources[edge];
}
FAL_INLINE int fal_target(const fal_graph* g, long edge) {
  return FAL_CHANGED(g) ? g->edge_records[fal_edge_index(edge)].target : g->out_ends[edge];
}

// An edge that has failed its check gets some arc that is safe to read.
FAL_INLINE long fal_arc_of(const fal_graph* g, long edge) {
  if (!FAL_CHANGED(g)) return edge;
  const int source = fal_source(g, edge);
  long arc = fal_arc_between(g, source, fal_target(g, edge));
  while (arc >= 0 && arc + 1 < fal_out_end(g, source) && g->out_edges[arc] != edge) ++arc;
  return fal_max_long(arc, 0);
}

// On an undirected graph this is the twin of the out-arc's edge. Parallel edges have one order at both ends.
FAL_INLINE long fal_in_edge(const fal_graph* g, long arc) {
  if (!FAL_CHANGED(g) || !g->shape.undirected) return g->in_edges[arc];
  const int source = fal_source(g, g->out_edges[arc]);
  const int target = g->out_ends[arc];
  const long first = fal_arc_between(g, source, target);
  return first < 0 ? 0 : g->out_edges[fal_max_long(fal_arc_between(g, target, source) + arc - first, 0)];
}

#define fal_out_weight(type, g, arc) (((FAL_GLOBAL const type*)(g)->out_weights)[arc])
#define fal_in_weight(type, g, arc) (((FAL_GLOBAL const type*)(g)->in_weights)[arc])

// `nbrs` goes through side 0, the out-arcs, and then on a directed graph through side 1, the in-arcs.
FAL_INLINE int fal_sides(const fal_graph* g) { return g->shape.undirected ? 1 : 2; }
FAL_INLINE long fal_both_begin(const fal_graph* g, int in, long p) {
  return in ? fal_in_begin(g, p) : fal_out_begin(g, p);
}
FAL_INLINE long fal_both_end(const fal_graph* g, int in, long p) {
  return in ? fal_in_end(g, p) : fal_out_end(g, p);
}
FAL_INLINE int fal_both_neighbour(const fal_graph* g, int in, long arc) {
  return (in ? g->in_ends : g->out_ends)[arc];
}
FAL_INLINE long fal_both_edge(const fal_graph* g, int in, long arc) {
  return in ? g->in_edges[arc] : fal_out_edge(g, arc);
}
#define fal_both_weight(type, g, in, arc) (in ? fal_in_weight(type, g, arc) : fal_out_weight(type, g, arc))

#define fal_weight(type, g, edge) fal_out_weight(type, g, fal_arc_of(g, edge))

FAL_INLINE long fal_twin(fal_where w, const fal_graph* g, long edge, int site) {
  FAL_CHECK(g->shape.undirected, edge, 0);
  return FAL_CHANGED(g) && !g->shape.undirected ? edge : fal_in_edge(g, fal_arc_of(g, edge));
}

FAL_INLINE long fal_edge_between(const fal_graph* g, long from, int to) {
  const long arc = fal_arc_between(g, from, to);
  return arc < 0 ? FAL_NONE : fal_out_edge(g, arc);
}

// The rest is for programs that change a graph.

FAL_INLINE long fal_listed_edge(const fal_graph* g, long place) {
  return g->edge_list ? g->edge_list[place] : place;
}

FAL_INLINE fal_bool fal_is_living(FAL_GLOBAL const fal_edge_record* records, long edge) {
  return (records ? records[fal_edge_index(edge)].stamp : 0) == edge >> FAL_INDEX_BITS;
}

// What never was in the graph counts as deleted too.
FAL_INLINE fal_bool fal_is_deleted_edge(const fal_graph* g, long edge) {
  return fal_edge_index(edge) >= g->shape.edges + g->shape.edge_holes ||
         !fal_is_living(g->edge_records, edge);
}
FAL_INLINE fal_bool fal_is_deleted_point(const fal_graph* g, int point) {
  return (uint)point >= (uint)g->shape.points || (g->deleted && g->deleted[point]);
}

// The site `absent` words the failure of a number that is out of range, and `site` that of a deleted edge.
FAL_INLINE long fal_living_edge(fal_where w, const fal_graph* g, long edge, int absent, int site) {
  if (!FAL_RARELY(fal_is_deleted_edge(g, edge))) return edge;
  fal_fail(w, fal_edge_index(edge) < g->shape.edges + g->shape.edge_holes ? site : absent, edge,
           g->shape.edges);
  return 0;
}
FAL_INLINE int fal_living_point(fal_where w, const fal_graph* g, int point, int site) {
  FAL_CHECK(!g->deleted || !g->deleted[point], point, 0);
  return point;
}

// NOLINTEND
#endif
