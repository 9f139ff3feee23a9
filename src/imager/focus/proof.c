#include "src/imager/focus/proof.h"

#include "src/common/wide.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MIN_NODES = 4, MAX_PROBES = 48, N_EVEN_LINES = 7, N_NEAR_MICS = 3 };

/* Two axes, and float32's rounding, together stay below 1e-4. A form that is bent by a curve, or
 * that gives a region's level, is made as exact as that rounding. */
static const double das_axis_limit = 3.5e-5, sharp_axis_limit = 5e-7;
/* Fields come before the lattice of their power, within the same 1e-4. */
static const double field_axis_limit = 1e-5;

typedef struct {
    const setup *s;
    double turns_per_m;
    double *vectors;  /* [n_nodes + 1][re, im][n_mics]: the nodes' and then one probe's */
    double *overlaps; /* [i][j < i]: |w_i^H w_j|^2 */
} prover;

WIDE_VECTORS static double overlap(const double *a, const double *b, int n_mics)
{
    double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (int m = 0; m < n_mics; m++) {
        re += a[m] * b[m] + a[n_mics + m] * b[n_mics + m];
        im += a[m] * b[n_mics + m] - a[n_mics + m] * b[m];
    }
    return re * re + im * im;
}

/* To 1e-13, as vector code: the series at a quarter of the angle, which is then doubled twice. */
static inline void turn(double turns, double *cosine, double *sine)
{
    static const double rounder = 0x1.8p52;
    const double x = (turns - ((turns + rounder) - rounder)) * (M_PI / 2), y = x * x;
    double c = 1, s = 1;
    for (int n = 14; n > 0; n -= 2) {
        c = 1 - c * y * (1.0 / (n * (n - 1)));
        s = 1 - s * y * (1.0 / (n * (n + 1)));
    }
    s *= x;
    const double twice_c = c * c - s * s, twice_s = 2 * c * s;
    *cosine = twice_c * twice_c - twice_s * twice_s;
    *sine = 2 * twice_c * twice_s;
}

/* Makes vector i and, for a power, its overlaps with those before. Returns |w|^2. */
WIDE_VECTORS static double add_vector(const prover *p, const axis *a, double line, double t, int i)
{
    const setup *s = p->s;
    const double along = nodes_coordinate(a, t);
    const size_t size = (size_t)2 * s->mics.count;
    double *re = p->vectors + i * size, *im = re + s->mics.count, squared = 0;
    const focus_point point = {a->is_up ? line : along, a->is_up ? along : line,
                               nodes_find_deep(s)};
    const double origin_m = setup_weights(s, point, re, im);
    const int n_mics = s->mics.count;
    const double turns_per_m = p->turns_per_m;
#pragma omp simd reduction(+ : squared)
    for (int m = 0; m < n_mics; m++) {
        const double amplitude = re[m];
        double cosine, sine;
        turn(turns_per_m * (im[m] - origin_m), &cosine, &sine);
        re[m] = amplitude * cosine;
        im[m] = amplitude * sine;
        squared += amplitude * amplitude;
    }
    for (int j = 0; j < i && !a->targets; j++)
        p->overlaps[i * (i - 1) / 2 + j] = overlap(re, p->vectors + j * size, s->mics.count);
    return squared;
}

/* These two take the weights of so many vectors, of which the last is the probe's -1. */
static double measure_power(const prover *p, int count, const double *weights,
                            const double *squared)
{
    double error_squared = 0;
    for (int i = 0; i < count; i++) {
        double row = 0;
#pragma omp simd reduction(+ : row)
        for (int j = 0; j < i; j++)
            row += weights[j] * p->overlaps[i * (i - 1) / 2 + j];
        error_squared += weights[i] * (2 * row + weights[i] * squared[i] * squared[i]);
    }
    return sqrt(fabs(error_squared));
}

WIDE_VECTORS static double measure_field(const prover *p, int count, const double *weights,
                                         const double *squared)
{
    const size_t size = (size_t)2 * p->s->mics.count;
    double errors[2 * BC_MAX_MICS], error_squared = 0;
    for (size_t m = 0; m < size; m++)
        errors[m] = 0;
    for (int i = 0; i < count; i++)
        for (size_t m = 0; m < size; m++)
            errors[m] += weights[i] * p->vectors[i * size + m];
#pragma omp simd reduction(+ : error_squared)
    for (size_t m = 0; m < size; m++)
        error_squared += errors[m] * errors[m];
    return 2 * sqrt(error_squared * squared[count - 1]);
}

static double choose_limit(const setup *s, const axis *a)
{
    if (a->targets)
        return field_axis_limit;
    return s->method->bends_bins || s->is_region ? sharp_axis_limit : das_axis_limit;
}

static bool line_holds(const prover *p, const axis *a, double line, int n_nodes)
{
    assert(n_nodes >= MIN_NODES);
    const int n_mics = p->s->mics.count, n_probes = n_nodes < MAX_PROBES ? n_nodes : MAX_PROBES;
    double squared[MAX_NODES + 1], weights[MAX_NODES + 1], loudest = 0;
    node_set nodes;
    nodes_place(&nodes, n_nodes);
    for (int j = 0; j < n_nodes; j++) {
        squared[j] = add_vector(p, a, line, nodes.at[j], j);
        loudest = n_mics * squared[j] > loudest ? n_mics * squared[j] : loudest;
    }
    /* Where steering can only give less than the microphones hear, the limit shrinks with it. */
    const double limit = choose_limit(p->s, a) * fmin(loudest, 1) * (n_mics - 1) / n_mics / n_mics;
    for (int probe = 0; probe <= n_probes; probe++) {
        const int gap = probe * n_nodes / n_probes;
        const double t = cos(M_PI * gap / n_nodes);
        squared[n_nodes] = add_vector(p, a, line, t, n_nodes);
        nodes_weigh(&nodes, t, weights);
        weights[n_nodes] = -1;
        const double error = a->targets ? measure_field(p, n_nodes + 1, weights, squared)
                                        : measure_power(p, n_nodes + 1, weights, squared);
        if (!(error <= limit))
            return false;
    }
    return true;
}

/* The fewest nodes from `least` to `most` that hold the limit on a line, or most + 1. */
static int fewest_nodes(const prover *p, const axis *a, double line, int least, int most)
{
    int failed = least - 1, held = most + 1;
    for (int step = 1; failed + 1 < held; step *= 2) {
        const int galloped = failed + step < most ? failed + step : most;
        const int count = held > most ? galloped : (failed + held) / 2;
        if (line_holds(p, a, line, count))
            held = count;
        else
            failed = count;
    }
    return held;
}

/* Where along `other` to test: evenly, from the middle outwards, and then through the sharpest
 * detail, which lies where the surface comes closest to the origin or to a microphone. */
static int choose_lines(const setup *s, const axis *other, double *lines)
{
    int count = 0;
    for (; count < N_EVEN_LINES; count++) {
        const int steps = count % 2 ? (count + 1) / 2 : -count / 2;
        lines[count] = nodes_coordinate(other, 2.0 * steps / (N_EVEN_LINES - 1));
    }
    double distance_m, passed_m = -1;
    focus_point nearest = focus_nearest(&s->points, (const double[3]){0}, &distance_m);
    lines[count++] = other->is_up ? nearest.up : nearest.across;
    for (int rank = 0; rank < N_NEAR_MICS; rank++) {
        double least_m = INFINITY;
        for (int m = 0; m < s->mics.count; m++) {
            const focus_point point =
                focus_nearest(&s->points, s->mics.positions_m[m], &distance_m);
            if (distance_m > passed_m && distance_m < least_m) {
                least_m = distance_m;
                nearest = point;
            }
        }
        if (isinf(least_m))
            break;
        lines[count++] = other->is_up ? nearest.up : nearest.across;
        passed_m = least_m;
    }
    return count;
}

enum { MAX_LINES = N_EVEN_LINES + 1 + N_NEAR_MICS };

/* The middle line of each axis comes first. The others then begin at its count, side by side. */
typedef struct {
    const setup *s;
    double top_hz;
    const axis *axes[2];
    double lines[2][MAX_LINES];
    int n_lines[2], counts[2][MAX_LINES];
    int first_line;
    atomic_bool lacks_memory;
} node_search;

static int count_most_nodes(const axis *a)
{
    return a->n_pixels <= MAX_NODES ? a->n_pixels - 1 : MAX_NODES;
}

static void search_line(void *context, int item, int thread)
{
    (void)thread;
    node_search *search = context;
    const int which = item % 2, line = search->first_line + item / 2;
    const int least = line > 0 ? search->counts[which][0] : MIN_NODES,
              most = count_most_nodes(search->axes[which]);
    search->counts[which][line] = least;
    if (line >= search->n_lines[which] || least > most)
        return;
    const setup *s = search->s;
    const prover p = {s, search->top_hz / s->air.speed_m_s,
                      malloc((most + 1) * sizeof(double[2]) * s->mics.count),
                      malloc((most + 1) * most / 2 * sizeof(double))};
    if (p.vectors && p.overlaps)
        search->counts[which][line] =
            fewest_nodes(&p, search->axes[which], search->lines[which][line], least, most);
    else
        search->lacks_memory = true;
    free(p.vectors);
    free(p.overlaps);
}

bool proof_count_nodes(const setup *s, thread_pool *threads, double top_hz, axis *across, axis *up)
{
    axis *axes[2] = {across, up};
    node_search search = {s, top_hz, {across, up}};
    for (int which = 0; which < 2; which++)
        search.n_lines[which] = choose_lines(s, axes[!which], search.lines[which]);
    threads_run(threads, 2, search_line, &search);
    search.first_line = 1;
    threads_run(threads, 2 * (MAX_LINES - 1), search_line, &search);
    for (int which = 0; which < 2; which++) {
        int count = 0;
        for (int line = 0; line < MAX_LINES; line++)
            count = search.counts[which][line] > count ? search.counts[which][line] : count;
        axes[which]->n_nodes =
            count <= count_most_nodes(axes[which]) ? count : axes[which]->n_pixels;
    }
    return !search.lacks_memory;
}
