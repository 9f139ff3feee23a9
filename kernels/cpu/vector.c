/* One instruction set's table. The Makefile gives the compiler's flags and VECTOR_TABLE. */
#include "kernels/cpu/vector/accumulate.h"
#include "kernels/cpu/vector/factor.h"
#include "kernels/cpu/vector/fields.h"
#include "kernels/cpu/vector/lookup.h"
#include "kernels/cpu/vector/pixels.h"
#include "kernels/cpu/vector/search.h"
#include "kernels/cpu/vector/steer.h"

const vector_ops VECTOR_TABLE = {
    .name = VECTOR_NAME,
    .n_lanes = LANES,
    .group_points = GROUP_POINTS,
    .steer_matrices = steer_matrices,
    .steer_vectors = steer_vectors,
    .steer_each = steer_each,
    .steer_fields = steer_fields,
    .add_field = add_field,
    .steer_list = steer_list,
    .multiply_hollow = multiply_hollow,
    .subtract_outer = subtract_outer,
    .trace_tile = trace_tile,
    .sample_row = sample_row,
    .look_up_row = look_up_row,
    .accumulate = accumulate,
    .factor_inverse = factor_inverse,
    .multiply = multiply,
    .add_layers = add_layers,
    .finish = finish,
    .survey = survey,
    .colour = colour,
};
