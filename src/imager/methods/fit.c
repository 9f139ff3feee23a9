/* Vectors are scaled to u = a / |a|, so that G has nearly a unit diagonal. Their powers are then
 * y = x |a|^2. */
#include "src/imager/methods/fit.h"

#include "src/beamcam.h"
#include "src/common/wide.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the largest b: a point with no more of b - Gy cannot improve the fit. */
static const double tolerance = 1e-6;
/* A point with a smaller pivot is a mixture of the sources. */
static const double least_pivot = 1e-11;

typedef enum { SLOT_FREE, SLOT_OFFERED, SLOT_REFUSED, SLOT_SOURCE } slot_use;

typedef struct {
    slot_use use;
    int point;
    double b, y, a_squared;
} slot;

struct fit {
    size_t n_mics, n_slots;
    int max_sources;
    bool removes_diagonal;
    double trace, largest_b;
    int n_used;                              /* no later slot has been used since the start */
    int n_sources, sources[FIT_MAX_SOURCES]; /* their slots, in the factor's order */
    slot slots[FIT_MAX_SOURCES + FIT_MAX_OFFERS];
    double forward[FIT_MAX_SOURCES]; /* L^-1 b of the sources */
    double *matrix;                  /* [m][re, im][n <= m], with 0 for a removed diagonal */
    double *vectors;                 /* [slot][re, im][m] */
    double *gram;                    /* [slot][slot]: G */
    double *factor;                  /* L of the sources' G = L L^T, in rows of 1, 2, 3 and so on */
};

fit *fit_create(int n_mics, int max_sources, bool removes_diagonal)
{
    fit *f = calloc(1, sizeof *f);
    if (!f)
        return NULL;
    f->n_mics = n_mics;
    f->n_slots = max_sources + FIT_MAX_OFFERS;
    f->max_sources = max_sources;
    f->removes_diagonal = removes_diagonal;
    f->matrix = calloc(2 * f->n_mics * f->n_mics, sizeof(double));
    f->vectors = calloc(2 * f->n_mics * f->n_slots, sizeof(double));
    f->gram = calloc(f->n_slots * f->n_slots, sizeof(double));
    f->factor = calloc((size_t)max_sources * (max_sources + 1) / 2, sizeof(double));
    if (f->matrix && f->vectors && f->gram && f->factor)
        return f;
    fit_destroy(f);
    return NULL;
}

void fit_destroy(fit *f)
{
    if (!f)
        return;
    free(f->matrix);
    free(f->vectors);
    free(f->gram);
    free(f->factor);
    free(f);
}

void fit_start(fit *f, const float *matrix)
{
    const size_t n_mics = f->n_mics;
    for (size_t m = 0; m < n_mics; m++)
        for (size_t n = 0; n < m + !f->removes_diagonal; n++)
            for (size_t part = 0; part < 2; part++)
                f->matrix[(2 * m + part) * n_mics + n] = matrix[2 * (m * n_mics + n) + part];
    f->trace = f->largest_b = 0;
    for (size_t m = 0; m < n_mics; m++)
        f->trace += matrix[2 * m * (n_mics + 1)];
    f->n_used = f->n_sources = 0;
}

static double *find_vector(const fit *f, int index)
{
    return f->vectors + 2 * f->n_mics * index;
}

static double *find_row(const fit *f, size_t rank)
{
    return f->factor + rank * (rank + 1) / 2;
}

/* b = u^H C u */
WIDE_VECTORS static double find_form(const fit *f, const double *re)
{
    const size_t n_mics = f->n_mics;
    const double *im = re + n_mics;
    double form = 0;
    for (size_t m = 0; m < n_mics; m++) {
        const double *row_re = f->matrix + 2 * m * n_mics, *row_im = row_re + n_mics;
        double sum_re = 0, sum_im = 0;
#pragma omp simd reduction(+ : sum_re, sum_im)
        for (size_t n = 0; n < m; n++) {
            sum_re += row_re[n] * re[n] - row_im[n] * im[n];
            sum_im += row_re[n] * im[n] + row_im[n] * re[n];
        }
        form += 2 * (re[m] * sum_re + im[m] * sum_im) + row_re[m] * (re[m] * re[m] + im[m] * im[m]);
    }
    return form;
}

WIDE_VECTORS static void fill_gram(fit *f, int index)
{
    const size_t n_mics = f->n_mics;
    const double *one = find_vector(f, index);
    for (int i = 0; i < f->n_used; i++) {
        if (f->slots[i].use == SLOT_FREE)
            continue;
        const double *other = find_vector(f, i);
        double re = 0, im = 0, diagonal = 0;
#pragma omp simd reduction(+ : re, im, diagonal)
        for (size_t m = 0; m < n_mics; m++) {
            const double term_re = one[m] * other[m] + one[n_mics + m] * other[n_mics + m];
            const double term_im = one[m] * other[n_mics + m] - one[n_mics + m] * other[m];
            re += term_re;
            im += term_im;
            diagonal += term_re * term_re + term_im * term_im;
        }
        f->gram[index * f->n_slots + i] = f->gram[i * f->n_slots + index] =
            re * re + im * im - (f->removes_diagonal ? diagonal : 0);
    }
}

void fit_offer(fit *f, int point, const double *transfer)
{
    int index = 0;
    while (index < f->n_used && f->slots[index].use != SLOT_FREE)
        index++;
    f->n_used += index == f->n_used;
    double *u = find_vector(f, index), a_squared = 0;
    for (size_t i = 0; i < 2 * f->n_mics; i++)
        a_squared += transfer[i] * transfer[i];
    const double scale = 1 / sqrt(a_squared);
    for (size_t i = 0; i < 2 * f->n_mics; i++)
        u[i % 2 * f->n_mics + i / 2] = scale * transfer[i];
    f->slots[index] = (slot){SLOT_OFFERED, point, find_form(f, u), 0, a_squared};
    f->largest_b = fmax(f->largest_b, f->slots[index].b);
    fill_gram(f, index);
}

__attribute__((always_inline)) static inline double dot(const double *a, const double *b, int count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The offered slot with the greatest b - Gy; or -1 if none could improve the fit. */
WIDE_VECTORS static int choose_slot(const fit *f)
{
    double y[FIT_MAX_SOURCES + FIT_MAX_OFFERS], most = tolerance * f->largest_b;
    for (int i = 0; i < f->n_used; i++)
        y[i] = f->slots[i].y;
    int best = -1;
    for (int i = 0; i < f->n_used; i++) {
        if (f->slots[i].use != SLOT_OFFERED)
            continue;
        const double gradient = f->slots[i].b - dot(f->gram + i * f->n_slots, y, f->n_used);
        if (gradient > most) {
            most = gradient;
            best = i;
        }
    }
    return best;
}

/* values = L^-1 values */
WIDE_VECTORS static void solve_forwards(const fit *f, double *values)
{
    for (int rank = 0; rank < f->n_sources; rank++)
        values[rank] =
            (values[rank] - dot(find_row(f, rank), values, rank)) / find_row(f, rank)[rank];
}

/* The sources' best powers, whatever their signs. */
WIDE_VECTORS static void solve(const fit *f, double *restrict powers)
{
    memcpy(powers, f->forward, f->n_sources * sizeof *powers);
    for (int rank = f->n_sources - 1; rank >= 0; rank--) {
        const double *row = find_row(f, rank), own = powers[rank] /= row[rank];
        for (int i = 0; i < rank; i++)
            powers[i] -= own * row[i];
    }
}

static bool add_source(fit *f, int index)
{
    const double *of_slot = f->gram + index * f->n_slots;
    double *row = find_row(f, f->n_sources);
    for (int rank = 0; rank < f->n_sources; rank++)
        row[rank] = of_slot[f->sources[rank]];
    solve_forwards(f, row);
    const double pivot = of_slot[index] - dot(row, row, f->n_sources);
    if (!(pivot > least_pivot))
        return false;
    row[f->n_sources] = sqrt(pivot);
    f->forward[f->n_sources] =
        (f->slots[index].b - dot(row, f->forward, f->n_sources)) / row[f->n_sources];
    f->sources[f->n_sources++] = index;
    f->slots[index].use = SLOT_SOURCE;
    return true;
}

/* The later rows move up, and rotations take away the entry by which each is then too long. */
static void remove_source(fit *f, int gone)
{
    double cosines[FIT_MAX_SOURCES], sines[FIT_MAX_SOURCES];
    f->slots[f->sources[gone]].use = SLOT_OFFERED;
    f->slots[f->sources[gone]].y = 0;
    f->n_sources--;
    for (int rank = gone; rank < f->n_sources; rank++) {
        const double *from = find_row(f, rank + 1);
        double *to = memcpy(find_row(f, rank), from, gone * sizeof *to), carried = from[gone];
        for (int i = gone; i < rank; i++) {
            to[i] = cosines[i] * carried + sines[i] * from[i + 1];
            carried = cosines[i] * from[i + 1] - sines[i] * carried;
        }
        to[rank] = sqrt(carried * carried + from[rank + 1] * from[rank + 1]);
        cosines[rank] = carried / to[rank];
        sines[rank] = from[rank + 1] / to[rank];
        const double own = f->forward[rank], next = f->forward[rank + 1];
        f->forward[rank] = cosines[rank] * own + sines[rank] * next;
        f->forward[rank + 1] = cosines[rank] * next - sines[rank] * own;
        f->sources[rank] = f->sources[rank + 1];
    }
}

/* Moves towards these powers until one of the sources reaches 0. Returns its rank, or -1. */
static int move_towards(fit *f, const double *powers)
{
    double share = 1;
    int first = -1;
    for (int rank = 0; rank < f->n_sources; rank++) {
        const double y = f->slots[f->sources[rank]].y;
        const double reach = y > 0 ? y / (y - powers[rank]) : 0;
        if (powers[rank] <= 0 && reach <= share) {
            share = reach;
            first = rank;
        }
    }
    for (int rank = 0; rank < f->n_sources; rank++) {
        double *y = &f->slots[f->sources[rank]].y;
        *y = fmax(*y + share * (powers[rank] - *y), 0);
    }
    return first;
}

/* Returns whether the slot has stayed a source. Only rounding can keep it from that. */
static bool take_slot(fit *f, int index)
{
    if (!add_source(f, index))
        return false;
    for (;;) {
        double powers[FIT_MAX_SOURCES];
        solve(f, powers);
        const int emptied = move_towards(f, powers);
        if (emptied < 0)
            return f->slots[index].use == SLOT_SOURCE;
        remove_source(f, emptied);
    }
}

fit_outcome fit_improve(fit *f)
{
    fit_outcome outcome = FIT_DONE;
    for (int step = 0; step < 8 * FIT_MAX_OFFERS && outcome != FIT_FULL; step++) {
        const int index = choose_slot(f);
        if (index < 0)
            break;
        if (f->n_sources == f->max_sources)
            outcome = FIT_FULL;
        else if (take_slot(f, index))
            outcome = FIT_IMPROVED;
        else
            f->slots[index].use = SLOT_REFUSED;
    }
    for (int i = 0; i < f->n_used; i++)
        f->slots[i].use = f->slots[i].use == SLOT_SOURCE ? SLOT_SOURCE : SLOT_FREE;
    return outcome;
}

WIDE_VECTORS static void find_residual_row(const fit *f, size_t m, float *row)
{
    const size_t n_mics = f->n_mics;
    double re[BC_MAX_MICS], im[BC_MAX_MICS];
    memcpy(re, f->matrix + 2 * m * n_mics, (m + 1) * sizeof *re);
    memcpy(im, f->matrix + (2 * m + 1) * n_mics, (m + 1) * sizeof *im);
    for (int rank = 0; rank < f->n_sources; rank++) {
        const double *u = find_vector(f, f->sources[rank]), y = f->slots[f->sources[rank]].y;
        const double own_re = y * u[m], own_im = y * u[n_mics + m];
        for (size_t n = 0; n <= m; n++) {
            re[n] -= own_re * u[n] + own_im * u[n_mics + n];
            im[n] -= own_im * u[n] - own_re * u[n_mics + n];
        }
    }
    for (size_t n = 0; n <= m; n++) {
        row[2 * n] = (float)re[n];
        row[2 * n + 1] = (float)im[n];
    }
}

void fit_find_residual(const fit *f, float *matrix)
{
    for (size_t m = 0; m < f->n_mics; m++)
        find_residual_row(f, m, matrix + 2 * m * f->n_mics);
}

double fit_find_excess(const fit *f)
{
    double sum = 0;
    for (int rank = 0; rank < f->n_sources; rank++)
        sum += f->slots[f->sources[rank]].y;
    return f->trace > 0 ? sum / f->trace : 0;
}

int fit_count_sources(const fit *f)
{
    return f->n_sources;
}

double fit_read_source(const fit *f, int index, int *point)
{
    const slot *source = &f->slots[f->sources[index]];
    *point = source->point;
    return source->y / source->a_squared;
}
