/* Prepares matrices and spectra for vector/steer.h, and deals its groups of points to threads. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <stdlib.h>

place *cpu_place_mics(device *dev, const steer_spec *spec)
{
    place *mics = host_alloc(dev, spec->n_mics * sizeof *mics);
    const airflow air = path_airflow(spec->mach, spec->layer);
    for (int m = 0; mics && m < spec->n_mics; m++) {
        const double *at = spec->mics_m + (size_t)3 * m;
        mics[m] = path_place(&air, at[0], at[1], at[2]);
    }
    return mics;
}

steer_plan *cpu_steer_create(device *dev, const steer_spec *spec)
{
    steer_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;
    plan->n_padded_mics = (spec->n_mics + VECTOR_ROWS - 1) / VECTOR_ROWS * VECTOR_ROWS;
    plan->scratch_size =
        (size_t)VECTOR_STEER_ARRAYS * plan->n_padded_mics * dev->vector->group_points;
    plan->scratch =
        host_alloc(dev, threads_count(dev->threads) * plan->scratch_size * sizeof(float));
    plan->packed = host_alloc(dev, (spec->longest_run > 0 ? spec->longest_run : spec->n_bins) *
                                       vector_packed_size(plan->n_padded_mics) * sizeof(float));
    plan->mic_powers = host_alloc(dev, spec->n_mics * sizeof *plan->mic_powers);
    plan->mics = cpu_place_mics(dev, spec);
    plan->fields = spec->n_field_lattices > 0 ? cpu_fields_create(dev, spec) : NULL;
    if (!host_steer_spec_copy(dev, &plan->spec, spec) || !plan->scratch || !plan->packed ||
        !plan->mic_powers || !plan->mics || (spec->n_field_lattices > 0 && !plan->fields)) {
        cpu_steer_destroy(plan);
        return NULL;
    }
    return plan;
}

void cpu_steer_destroy(steer_plan *plan)
{
    if (!plan)
        return;
    host_steer_spec_free(&plan->spec);
    cpu_fields_destroy(plan->fields);
    free(plan->scratch);
    free(plan->packed);
    free(plan->mic_powers);
    free(plan->mics);
    free(plan);
}

/* Where column 0 of row m lies in a packed matrix. Its columns are VECTOR_ROWS apart. */
static size_t packed_row(size_t m, size_t n_padded_mics)
{
    const size_t first = m - m % VECTOR_ROWS;
    return first * n_padded_mics + first * (first + VECTOR_ROWS) / 2 + m % VECTOR_ROWS;
}

/* What is never written here (padding, the upper triangle, a removed diagonal) stays 0. */
static void pack(steer_plan *plan, const buffer *matrices, bin_run bins, int layer)
{
    const size_t n_mics = plan->spec.n_mics, n_padded = plan->n_padded_mics;
    const float *matrix = (const float *)matrices + 2 * n_mics * n_mics * (bins.first + layer);
    float *packed = plan->packed + layer * vector_packed_size(plan->n_padded_mics);
    for (size_t m = 0; m < n_mics; m++) {
        const float *a = matrix + 2 * m * n_mics;
        float *full = packed + packed_row(m, n_padded), *lower = full + n_padded * VECTOR_ROWS;
        for (size_t n = 0; n < m; n++) {
            const float re = 2 * a[2 * n], im = 2 * a[2 * n + 1];
            full[n * VECTOR_ROWS] = -re - im;
            packed[packed_row(n, n_padded) + m * VECTOR_ROWS] = im - re;
            lower[n * VECTOR_ROWS] = re;
        }
        if (!plan->spec.remove_diagonal) {
            full[m * VECTOR_ROWS] = -2 * a[2 * m];
            lower[m * VECTOR_ROWS] = a[2 * m];
        }
    }
}

static steer_job complete(const steer_plan *plan, steer_job job)
{
    job.spec = &plan->spec;
    job.air = path_airflow(plan->spec.mach, plan->spec.layer);
    job.bend = shear_prepare(plan->spec.layer, plan->spec.mach);
    job.mics = plan->mics;
    job.n_padded_mics = plan->n_padded_mics;
    job.n_points = plan->spec.n_cols * plan->spec.n_rows;
    job.keep = (float)plan->dev->values.sum_keep;
    return job;
}

static float *find_scratch(const steer_plan *plan, int thread)
{
    return plan->scratch + thread * plan->scratch_size;
}

typedef struct {
    const steer_plan *plan;
    steer_job job;
    void (*steer)(const steer_job *, int, float *);
} group_job;

static void steer_group(void *context, int group, int thread)
{
    const group_job *all = context;
    device *dev = all->plan->dev;
    if (host_goes_on(dev))
        all->steer(&all->job, group * dev->vector->group_points, find_scratch(all->plan, thread));
}

static void steer_groups(const steer_plan *plan, steer_job job,
                         void (*steer)(const steer_job *, int, float *))
{
    group_job all = {plan, complete(plan, job), steer};
    threads_run(plan->dev->threads, divide_up(all.job.n_points, plan->dev->vector->group_points),
                steer_group, &all);
}

typedef struct {
    steer_plan *plan;
    const buffer *matrices;
    bin_run bins;
} pack_job;

static void pack_layer(void *context, int layer, int thread)
{
    (void)thread;
    const pack_job *job = context;
    pack(job->plan, job->matrices, job->bins, layer);
}

void cpu_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out)
{
    threads_run(plan->dev->threads, bins.count, pack_layer, &(pack_job){plan, matrices, bins});
    steer_groups(plan, (steer_job){.bins = bins, .packed = plan->packed, .out = (float *)out},
                 plan->dev->vector->steer_matrices);
}

void cpu_steer_list(const steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                    const int *points, int n_points, float *forms)
{
    const size_t bin = bins.first + layer, n_mics = plan->spec.n_mics;
    const steer_job job =
        complete(plan, (steer_job){.bins = {(int)bin, 1, true, bins.turns_per_m}});
    plan->dev->vector->steer_list(&job, (const float *)matrices + 2 * bin * n_mics * n_mics, points,
                                  n_points, forms);
}

void cpu_steer_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                    buffer *out)
{
    steer_groups(plan,
                 (steer_job){.bins = bins,
                             .spectra = (const float *)vectors,
                             .n_blocks = n_vectors,
                             .out = (float *)out},
                 plan->dev->vector->steer_each);
}

/* Bins at either end that have nothing to subtract are left out. */
void cpu_subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out)
{
    const size_t bin_size = (size_t)2 * plan->spec.n_mics;
    steer_job job = {.bins = bins,
                     .spectra = (const float *)vectors,
                     .n_blocks = 1,
                     .subtracts = true,
                     .out = (float *)out};
    while (job.bins.count > 0 &&
           vector_is_zero(job.spectra + (job.bins.count - 1) * bin_size, bin_size))
        job.bins.count--;
    for (; job.bins.count > 0 && vector_is_zero(job.spectra, bin_size); job.bins.count--) {
        job.bins.first++;
        job.spectra += bin_size;
        job.out += (size_t)plan->spec.n_cols * plan->spec.n_rows;
    }
    if (job.bins.count > 0)
        steer_groups(plan, job, plan->dev->vector->steer_each);
}

void cpu_steer_fields(steer_plan *plan, const buffer *spectra, int n_blocks, bin_run bins,
                      float *fields)
{
    const size_t bin_size = (size_t)2 * n_blocks * plan->spec.n_mics;
    steer_groups(plan,
                 (steer_job){.bins = bins,
                             .spectra = (const float *)spectra + bins.first * bin_size,
                             .n_blocks = n_blocks,
                             .out = fields},
                 plan->dev->vector->steer_fields);
}

void cpu_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out)
{
    const int n_mics = plan->spec.n_mics;
    const float *x = (const float *)spectra;
    double powers[HOST_MAX_MICS] = {0};
    for (int i = 0; i < plan->spec.n_bins * n_blocks; i++)
        for (int m = 0; m < n_mics; m++, x += 2)
            powers[m] += x[0] * x[0] + x[1] * x[1];
    for (int m = 0; m < n_mics; m++)
        plan->mic_powers[m] = (float)powers[m];
    /* With no bins, this only ages the sum and takes the diagonal away. */
    steer_groups(plan,
                 (steer_job){.bins = {0, plan->fields ? 0 : plan->spec.n_bins, false},
                             .spectra = (const float *)spectra,
                             .mic_powers = plan->mic_powers,
                             .n_blocks = n_blocks,
                             .out = (float *)out},
                 plan->dev->vector->steer_vectors);
    if (plan->fields)
        cpu_add_fields(plan->fields, &plan->spec, spectra, n_blocks, out);
}
