// A graph's arrays as generated code reads them, on host and device. Points are slots here. An *arc* is a
// place in the out-edges or the in-edges; among the out-edges it is also the edge's index.
#ifndef FAL_GRAPH_H
#define FAL_GRAPH_H
// NOLINTBEGIN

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

#define FAL_SIDE(side)                                                                                   \
  FAL_INLINE FAL_GLOBAL const long* fal_##side##_bounds(const fal_graph* g) { return g->side##_bounds; } \
  FAL_INLINE FAL_GLOBAL const int* fal_##side##_ends(const fal_graph* g) { return g->side##_ends; }      \
  FAL_INLINE long fal_##side##_begin(const fal_graph* g, long p) { return g->side##_bounds[p]; }         \
  FAL_INLINE long fal_##side##_end(const fal_graph* g, long p) { return g->side##_bounds[p + 1]; }       \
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

FAL_INLINE long fal_out_edge(const fal_graph* g, long arc) { return (void)g, arc; }
FAL_INLINE long fal_in_edge(const fal_graph* g, long arc) { return g->in_edges[arc]; }
#define fal_out_weight(type, g, arc) (((FAL_GLOBAL const type*)(g)->out_weights)[arc])
#define fal_in_weight(type, g, arc) (((FAL_GLOBAL const type*)(g)->in_weights)[arc])

// `nbrs` counts from 0 through the out-arcs and then, on a directed graph, the in-arcs. An in-arc is given as
// its complement.
FAL_INLINE long fal_both_count(const fal_graph* g, long p) {
  return (long)fal_out_degree(g, p) + (g->shape.undirected ? 0 : fal_in_degree(g, p));
}
FAL_INLINE long fal_both_arc(const fal_graph* g, long p, long i) {
  const int out = fal_out_degree(g, p);
  return i < out ? fal_out_begin(g, p) + i : ~(fal_in_begin(g, p) + i - out);
}
FAL_INLINE int fal_both_neighbour(const fal_graph* g, long arc) {
  return arc >= 0 ? g->out_ends[arc] : g->in_ends[~arc];
}
FAL_INLINE long fal_both_edge(const fal_graph* g, long arc) { return arc >= 0 ? arc : g->in_edges[~arc]; }
#define fal_both_weight(type, g, arc) \
  ((arc) >= 0 ? fal_out_weight(type, g, arc) : fal_in_weight(type, g, ~(arc)))

FAL_INLINE int fal_source(const fal_graph* g, long edge) { return g->sources[edge]; }

FAL_INLINE long fal_twin(fal_where w, const fal_graph* g, long edge, int site) {
  FAL_CHECK(g->shape.undirected, edge, 0);
  return g->in_edges[edge];
}

// The first edge from the slot `from` to the point with the index `to`, or FAL_NONE.
FAL_INLINE long fal_edge_between(const fal_graph* g, long from, int to) {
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

// NOLINTEND
#endif
