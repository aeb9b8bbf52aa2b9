// Every dense kernel for one element type. An FPGA's kernels all share one file, so each name gets that type.

#define DENSE_NAME(name) JOIN(dense_##name##_, REAL)
#define real DENSE_NAME(real)
#define real4 DENSE_NAME(real4)
#define real8 DENSE_NAME(real8)
#define view DENSE_NAME(view)
#define view_of DENSE_NAME(view_of)
#define corner DENSE_NAME(corner)
#define ceiling DENSE_NAME(ceiling)
#define next_task DENSE_NAME(next_task)
#define lanes DENSE_NAME(lanes)
#define unaligned_lanes DENSE_NAME(unaligned_lanes)
#define panels DENSE_NAME(panels)
#define pack DENSE_NAME(pack)
#define multiply_tile DENSE_NAME(multiply_tile)
#define multiply_whole_tiles DENSE_NAME(multiply_whole_tiles)
#define multiply_strip DENSE_NAME(multiply_strip)
#define multiply_low_strip DENSE_NAME(multiply_low_strip)
#define multiply_block DENSE_NAME(multiply_block)
#define multiply_blocks DENSE_NAME(multiply_blocks)
#define multiply DENSE_NAME(multiply)
#define multiply_column DENSE_NAME(multiply_column)
#define copy DENSE_NAME(copy)
#define member_view DENSE_NAME(member_view)
#define multiply_members DENSE_NAME(multiply_members)
#define swap_rows_of DENSE_NAME(swap_rows_of)
#define swap_rows DENSE_NAME(swap_rows)
#define substitute DENSE_NAME(substitute)
#define move_rows DENSE_NAME(move_rows)
#define measure_columns DENSE_NAME(measure_columns)
#define judge_pivots DENSE_NAME(judge_pivots)
#define eliminate DENSE_NAME(eliminate)
#define copy_rows DENSE_NAME(copy_rows)
#define factor_rows DENSE_NAME(factor_rows)
#define factor_panel DENSE_NAME(factor_panel)
#define eliminate_panel DENSE_NAME(eliminate_panel)
#define system DENSE_NAME(system)
#define system_at DENSE_NAME(system_at)
#define solve_with_pivots DENSE_NAME(solve_with_pivots)
#define report DENSE_NAME(report)
#define solve_systems DENSE_NAME(solve_systems)
#define turn_square DENSE_NAME(turn_square)
#define solve_together DENSE_NAME(solve_together)
#define ratings DENSE_NAME(ratings)
#define ratings_at DENSE_NAME(ratings_at)
#define point_of_task DENSE_NAME(point_of_task)
#define equations DENSE_NAME(equations)
#define apply DENSE_NAME(apply)
#define folded DENSE_NAME(folded)
#define sums_of DENSE_NAME(sums_of)
#define add_four DENSE_NAME(add_four)
#define product_of DENSE_NAME(product_of)
#define fit_rows DENSE_NAME(fit_rows)
#define turn_column DENSE_NAME(turn_column)
#define fit_column DENSE_NAME(fit_column)

#include "dense_common.cl"

// These build on that.
#include "dense_tiles.cl"

// And these on both.
#include "dense_batch.cl"
#include "dense_gemm.cl"
#include "dense_lu.cl"
#include "dense_ratings.cl"
#include "dense_tridiagonal.cl"
