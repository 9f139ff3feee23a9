#include "src/imager/focus/costs.h"

/* A cheaper frame does not repay the planning of its fields. */
static const double least_field_cost = 1e8;
/* The products that interpolate a field work on whole tiles, which adds about so many points. */
enum { SPARE_COLS = 16, SPARE_ROWS = 3 };

double costs_of_matrices(const steer_spec *spec)
{
    return (double)spec->n_mics * spec->n_bins * spec->n_cols * spec->n_rows *
           (1.5 * spec->n_mics + 8);
}

static double find_vector_cost(const steer_spec *spec, int n_blocks)
{
    const double of_point = spec->n_mics * (4.0 * n_blocks + 6);
    double cost =
        spec->n_field_lattices > 0 ? 0 : of_point * spec->n_bins * spec->n_cols * spec->n_rows;
    for (int i = 0; i < spec->n_field_lattices; i++) {
        const field_lattice *at = &spec->field_lattices[i];
        const double of_field = (double)(spec->n_cols + SPARE_COLS) * (at->n_rows + SPARE_ROWS) *
                                (at->n_cols + spec->n_rows);
        cost += at->n_bins * (of_point * at->n_cols * at->n_rows + 2 * n_blocks * of_field);
    }
    return cost;
}

/* The most blocks that are cheaper to steer than to sum into matrices. `cost` is that of steering
 * the matrices. */
static int count_vector_blocks(const steer_spec *spec, double cost)
{
    const double n_entries = 0.5 * spec->n_mics * spec->n_mics * spec->n_bins;
    int most = 0;
    for (int n = 1; n <= BACKEND_MAX_BLOCKS; n++)
        if (find_vector_cost(spec, n) < cost + n_entries * (4 * n + 24))
            most = n;
    return most;
}

/* The band is cut into equal parts, since lower bins need fewer nodes. */
static bool plan_fields(const surface *grid, const lattice *points, steer_spec *spec,
                        field_set *fields, bc_error *error)
{
    const int n_bins = spec->n_bins, n_parts = (int)fmin(MAX_FIELD_LATTICES, n_bins);
    steer_spec with = *spec;
    with.field_lattices = fields->lattices;
    with.n_field_lattices = n_parts;
    for (int i = 0; i < n_parts; i++) {
        const int first = i * n_bins / n_parts, end = (i + 1) * n_bins / n_parts;
        const lattice *made = fields->points[i] = lattice_create_for_field(
            grid->s, grid->e->threads, grid->s->band.frequencies_hz[end - 1], points, error);
        if (!made)
            return false;
        if (!made->col_weights)
            return true;
        fields->lattices[i] =
            (field_lattice){first,      end - first, made->n_cols,      made->n_rows,
                            made->cols, made->rows,  made->col_weights, made->row_weights};
    }
    if (find_vector_cost(&with, 2) < find_vector_cost(spec, 2))
        *spec = with;
    return true;
}

bool costs_choose_kernels(surface *grid, const lattice *points, steer_spec *spec, field_set *fields,
                          bc_error *error)
{
    const bc_kernel wish = grid->s->config.kernel;
    double cost = wish == BC_KERNEL_LOOKUP ? INFINITY : costs_of_matrices(spec);
    if (wish != BC_KERNEL_MATRIX && !spec->half)
        grid->lookup = grid->e->ops->lookup_create(grid->e->dev, spec, &cost);
    if (!grid->lookup)
        cost = costs_of_matrices(spec);
    if (!setup_averages_steered(grid->s) || (wish == BC_KERNEL_LOOKUP && grid->lookup))
        return true;
    if (grid->e->facts.interpolates_fields && points->col_weights && cost > least_field_cost &&
        !plan_fields(grid, points, spec, fields, error))
        return false;
    grid->most_vector_blocks = count_vector_blocks(spec, cost);
    return true;
}

void costs_end_fields(field_set *fields)
{
    for (int i = 0; i < MAX_FIELD_LATTICES; i++)
        lattice_destroy(fields->points[i]);
}
