// Forgets the settings that a stage of any skeleton may have.

#undef FAL_STAGE
#undef FAL_GRAPH
#undef FAL_LISTS
#undef FAL_ENDS_WITH_LIST
#undef FAL_RUNS
#undef FAL_KEPT
#undef FAL_KEPT_TYPE
#undef FAL_SUMS
#undef FAL_SUMS_TYPE
#undef FAL_PARTS
#undef FAL_FEEDS
