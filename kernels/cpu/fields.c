/* steer_vectors through field lattices: deals the work of vector/fields.h to threads.
 *
 * The fields of a batch of bins are steered first, and then interpolated. They are dealt to a fixed
 * count of sums, which are added in a fixed order. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_VALUES = 1 << 19, N_SUMS = 8 };

typedef struct {
    int first_bin, n_bins;
    steer_plan *nodes;
    field_weights weights;
} field_tier;

struct field_plan {
    device *dev;
    size_t batch_fields, sum_size, room_size;
    float *fields;      /* [batch_fields][a tier's nodes] */
    float *sums, *room; /* [N_SUMS] of each size */
    int n_tiers;
    field_tier tiers[];
};

static int round_up(int count, int step)
{
    return divide_up(count, step) * step;
}

static bool make_tier(device *dev, const steer_spec *spec, const field_lattice *from,
                      field_tier *tier)
{
    steer_spec of_nodes = *spec;
    of_nodes.n_cols = from->n_cols, of_nodes.cols = from->cols;
    of_nodes.n_rows = from->n_rows, of_nodes.rows = from->rows;
    of_nodes.longest_run = 1;
    of_nodes.n_field_lattices = 0;
    const int width = round_up(spec->n_cols, FIELD_VECS * dev->vector->n_lanes),
              height = round_up(spec->n_rows, FIELD_ROWS);
    *tier = (field_tier){from->first_bin,
                         from->n_bins,
                         cpu_steer_create(dev, &of_nodes),
                         {from->n_cols, from->n_rows, width, height,
                          host_alloc(dev, sizeof(float) * from->n_cols * width),
                          host_alloc(dev, sizeof(float) * height * from->n_rows)}};
    if (!tier->nodes || !tier->weights.col_weights || !tier->weights.row_weights)
        return false;
    for (size_t col = 0; col < (size_t)from->n_cols; col++)
        memcpy(tier->weights.col_weights + col * width, from->col_weights + col * spec->n_cols,
               sizeof(float) * spec->n_cols);
    memcpy(tier->weights.row_weights, from->row_weights,
           sizeof(float) * spec->n_rows * from->n_rows);
    return true;
}

static bool prepare(field_plan *plan, const steer_spec *spec)
{
    device *dev = plan->dev;
    size_t n_cols = 0, n_rows = 0;
    while (plan->n_tiers < spec->n_field_lattices) {
        const field_lattice *from = &spec->field_lattices[plan->n_tiers];
        if (!make_tier(dev, spec, from, &plan->tiers[plan->n_tiers++]))
            return false;
        n_cols = (size_t)fmax((double)n_cols, from->n_cols);
        n_rows = (size_t)fmax((double)n_rows, from->n_rows);
    }
    plan->sum_size = (size_t)plan->tiers->weights.width * plan->tiers->weights.height;
    plan->room_size = (n_rows + FIELD_ROWS) * FIELD_VECS * dev->vector->n_lanes;
    plan->batch_fields =
        (size_t)fmax(2 * BACKEND_MAX_BLOCKS, BATCH_VALUES / (double)(n_cols * n_rows));
    plan->fields =
        host_alloc(dev, sizeof(float) * (plan->batch_fields * n_rows + FIELD_ROWS) * n_cols);
    plan->sums = host_alloc(dev, sizeof(float) * N_SUMS * plan->sum_size);
    plan->room = host_alloc(dev, sizeof(float) * N_SUMS * plan->room_size);
    return plan->fields && plan->sums && plan->room;
}

field_plan *cpu_fields_create(device *dev, const steer_spec *spec)
{
    field_plan *plan = host_alloc(dev, sizeof *plan + spec->n_field_lattices * sizeof *plan->tiers);
    if (!plan)
        return NULL;
    plan->dev = dev;
    if (prepare(plan, spec))
        return plan;
    cpu_fields_destroy(plan);
    return NULL;
}

void cpu_fields_destroy(field_plan *plan)
{
    if (!plan)
        return;
    for (field_tier *tier = plan->tiers; tier < plan->tiers + plan->n_tiers; tier++) {
        cpu_steer_destroy(tier->nodes);
        free(tier->weights.col_weights);
        free(tier->weights.row_weights);
    }
    free(plan->fields);
    free(plan->sums);
    free(plan->room);
    free(plan);
}

typedef struct {
    const field_plan *plan;
    const field_weights *weights;
    int n_fields;
} batch;

static void add_fields(void *context, int sum, int thread)
{
    (void)thread;
    const batch *job = context;
    const field_plan *plan = job->plan;
    const size_t n_nodes = (size_t)job->weights->n_cols * job->weights->n_rows;
    for (int i = sum * job->n_fields / N_SUMS;
         i < (sum + 1) * job->n_fields / N_SUMS && host_goes_on(plan->dev); i++)
        plan->dev->vector->add_field(job->weights, plan->fields + i * n_nodes,
                                     plan->room + sum * plan->room_size,
                                     plan->sums + sum * plan->sum_size);
}

void cpu_add_fields(field_plan *plan, const steer_spec *spec, const buffer *spectra, int n_blocks,
                    buffer *out)
{
    const int batch_bins = (int)plan->batch_fields / (2 * n_blocks);
    memset(plan->sums, 0, sizeof(float) * N_SUMS * plan->sum_size);
    for (const field_tier *tier = plan->tiers; tier < plan->tiers + plan->n_tiers; tier++)
        for (int done = 0; done < tier->n_bins; done += batch_bins) {
            const bin_run bins = {tier->first_bin + done,
                                  (int)fmin(batch_bins, tier->n_bins - done)};
            cpu_steer_fields(tier->nodes, spectra, n_blocks, bins, plan->fields);
            threads_run(plan->dev->threads, N_SUMS, add_fields,
                        &(batch){plan, &tier->weights, 2 * n_blocks * bins.count});
        }
    for (size_t sum = 0; sum < N_SUMS; sum++)
        for (size_t row = 0; row < (size_t)spec->n_rows; row++)
            for (size_t col = 0; col < (size_t)spec->n_cols; col++)
                ((float *)out)[row * spec->n_cols + col] +=
                    plan->sums[sum * plan->sum_size + row * plan->tiers->weights.width + col];
}
