/* Chooses the lattice, and proves it before any sound arrives.
 *
 * Interpolating w^H C w from nodes j with weights L_j errs by trace(C E), where
 * E = sum_j L_j w_j w_j^H - w w^H. For any sound that is at most trace(C) |E|, with the Frobenius
 * norm: the mean microphone power times M |E|. |E| comes from inner products of steering vectors.
 * It is measured at the band's top bin, midway between nodes, along several lines of each axis,
 * and an axis gets the fewest nodes that hold the limit on all its lines. */
#include "src/imager/focus/lattice.h"
#include "src/common/wide.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MIN_NODES = 4, MAX_NODES = 512, MAX_PROBES = 48, N_EVEN_LINES = 7, N_NEAR_MICS = 3 };

/* Two axes, and float32's rounding, together stay below 1e-4. A form that is bent by a curve, or
 * that gives a region's level, is made as exact as that rounding. */
static const double das_axis_limit = 3.5e-5, sharp_axis_limit = 5e-7;

/* On a plane, nodes are Chebyshev points in the angle atan((x - centre) / depth) rather than in
 * x: the array's beam is about equally wide at every angle, so a wide view needs far fewer. */
typedef struct {
    bool is_up;
    int n_pixels;
    double centre, depth;         /* depth 0: the coordinate is an angle already */
    double mid_angle, half_angle; /* the angle is mid_angle + t * half_angle, for t in [-1, 1] */
    int n_nodes;                  /* n_pixels: the pixels themselves */
} axis;

typedef struct {
    const setup *s;
    double turns_per_m;
    double *vectors;  /* [n_nodes + 1][re, im][n_mics]: the nodes' and then one probe's */
    double *overlaps; /* [i][j < i]: |w_i^H w_j|^2 */
} prover;

static double to_angle(const axis *a, double coordinate)
{
    return a->depth > 0 ? atan((coordinate - a->centre) / a->depth) : coordinate;
}

static double to_coordinate(const axis *a, double t)
{
    const double angle = a->mid_angle + t * a->half_angle;
    return a->depth > 0 ? a->centre + a->depth * tan(angle) : angle;
}

static axis make_axis(const setup *s, bool is_up)
{
    axis a = {.is_up = is_up, .n_pixels = is_up ? s->points.height : s->points.width};
    if (!s->points.kind->is_angular) {
        double z_m = 0;
        for (int m = 0; m < s->mics.count; m++) {
            a.centre += s->mics.positions_m[m][is_up] / s->mics.count;
            z_m += s->mics.positions_m[m][2] / s->mics.count;
        }
        a.depth = hypot(s->points.distance_m - z_m, s->mics.widest.distance / 2);
    }
    const double *bounds = is_up ? s->points.up : s->points.across;
    a.mid_angle = (to_angle(&a, bounds[1]) + to_angle(&a, bounds[0])) / 2;
    a.half_angle = (to_angle(&a, bounds[1]) - to_angle(&a, bounds[0])) / 2;
    a.n_nodes = a.n_pixels;
    return a;
}

typedef struct {
    int count;
    double at[MAX_NODES], barycentric[MAX_NODES];
} node_set;

static void place_nodes(node_set *nodes, int count)
{
    nodes->count = count;
    for (int j = 0; j < count; j++) {
        const double angle = M_PI * (j + 0.5) / count;
        nodes->at[j] = cos(angle);
        nodes->barycentric[j] = j % 2 ? -sin(angle) : sin(angle);
    }
}

static void interpolation_weights(const node_set *nodes, double t, double *weights)
{
    double sum = 0;
    for (int j = 0; j < nodes->count; j++) {
        /* On a node, its weight swamps the others. */
        weights[j] = nodes->barycentric[j] / (t == nodes->at[j] ? 1e-100 : t - nodes->at[j]);
        sum += weights[j];
    }
    for (int j = 0; j < nodes->count; j++)
        weights[j] /= sum;
}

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

/* Makes vector i, and its overlaps with those before. Returns |w|^2. */
WIDE_VECTORS static double add_vector(const prover *p, const axis *a, double line, double t, int i)
{
    const setup *s = p->s;
    const double along = to_coordinate(a, t);
    const size_t size = (size_t)2 * s->mics.count;
    double *re = p->vectors + i * size, *im = re + s->mics.count, squared = 0;
    setup_weights(s, a->is_up ? (focus_point){line, along} : (focus_point){along, line}, re, im);
    const int n_mics = s->mics.count;
    const double turns_per_m = p->turns_per_m;
#pragma omp simd reduction(+ : squared)
    for (int m = 0; m < n_mics; m++) {
        const double amplitude = re[m];
        double cosine, sine;
        turn(turns_per_m * im[m], &cosine, &sine);
        re[m] = amplitude * cosine;
        im[m] = amplitude * sine;
        squared += amplitude * amplitude;
    }
    for (int j = 0; j < i; j++)
        p->overlaps[i * (i - 1) / 2 + j] = overlap(re, p->vectors + j * size, s->mics.count);
    return squared;
}

static bool line_holds(const prover *p, const axis *a, double line, int n_nodes)
{
    assert(n_nodes >= MIN_NODES);
    const int n_mics = p->s->mics.count, n_probes = n_nodes < MAX_PROBES ? n_nodes : MAX_PROBES;
    double squared[MAX_NODES + 1], weights[MAX_NODES + 1], loudest = 0;
    node_set nodes;
    place_nodes(&nodes, n_nodes);
    for (int j = 0; j < n_nodes; j++) {
        squared[j] = add_vector(p, a, line, nodes.at[j], j);
        loudest = n_mics * squared[j] > loudest ? n_mics * squared[j] : loudest;
    }
    /* Where steering can only give less than the microphones hear, the limit shrinks with it. */
    const double limit =
        (p->s->method->bends_bins || p->s->is_region ? sharp_axis_limit : das_axis_limit) *
        fmin(loudest, 1) * (n_mics - 1) / n_mics / n_mics;
    for (int probe = 0; probe <= n_probes; probe++) {
        const int gap = probe * n_nodes / n_probes;
        const double t = cos(M_PI * gap / n_nodes);
        squared[n_nodes] = add_vector(p, a, line, t, n_nodes);
        interpolation_weights(&nodes, t, weights);
        weights[n_nodes] = -1;
        double error_squared = 0;
        for (int i = 0; i <= n_nodes; i++) {
            double row = 0;
#pragma omp simd reduction(+ : row)
            for (int j = 0; j < i; j++)
                row += weights[j] * p->overlaps[i * (i - 1) / 2 + j];
            error_squared += weights[i] * (2 * row + weights[i] * squared[i] * squared[i]);
        }
        if (!(fabs(error_squared) <= limit * limit))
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
        lines[count] = to_coordinate(other, 2.0 * steps / (N_EVEN_LINES - 1));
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

static bool count_nodes(const setup *s, thread_pool *threads, double top_hz, axis *across, axis *up)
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

/* In multiply-adds. */
static bool is_cheaper(const setup *s, const axis *across, const axis *up)
{
    const double per_point = s->band.count * s->mics.count * (1.5 * s->mics.count + 8);
    const double expansion =
        (double)up->n_nodes * across->n_pixels * (across->n_nodes + up->n_pixels) *
        (setup_clips_bins(s) || !s->method->is_linear || s->is_region ? s->band.count : 1);
    return across->n_nodes <= MAX_NODES && up->n_nodes <= MAX_NODES &&
           per_point * across->n_nodes * up->n_nodes + expansion <
               per_point * across->n_pixels * up->n_pixels;
}

/* Leaves both axes with their pixels where a lattice does not pay. */
static bool plan_axes(const setup *s, thread_pool *threads, double top_hz, axis *across, axis *up)
{
    const bool has_memory = count_nodes(s, threads, top_hz, across, up);
    if (!is_cheaper(s, across, up)) {
        across->n_nodes = across->n_pixels;
        up->n_nodes = up->n_pixels;
    }
    return has_memory;
}

static double pixel_coordinate(const setup *s, const axis *a, int pixel)
{
    return a->is_up ? focus_pixel(&s->points, 0, pixel).up
                    : focus_pixel(&s->points, pixel, 0).across;
}

/* `weights` is zeros, or NULL. */
static void lay_out_axis(const setup *s, const axis *a, lattice *points, float *weights)
{
    const bool on_pixels = a->n_nodes == a->n_pixels;
    node_set nodes;
    place_nodes(&nodes, on_pixels ? 0 : a->n_nodes);
    for (int j = 0; j < a->n_nodes; j++) {
        const double at = on_pixels ? pixel_coordinate(s, a, j) : to_coordinate(a, nodes.at[j]);
        if (a->is_up)
            points->rows[j] = s->points.kind->row(&s->points, at);
        else
            points->cols[j] = s->points.kind->col(&s->points, at);
    }
    for (int pixel = 0; weights && pixel < a->n_pixels; pixel++) {
        double of_pixel[MAX_NODES];
        if (on_pixels) {
            weights[pixel * a->n_pixels + pixel] = 1;
            continue;
        }
        const double angle = to_angle(a, pixel_coordinate(s, a, pixel));
        interpolation_weights(&nodes, (angle - a->mid_angle) / a->half_angle, of_pixel);
        for (int j = 0; j < nodes.count; j++)
            weights[a->is_up ? pixel * a->n_nodes + j : j * a->n_pixels + pixel] =
                (float)of_pixel[j];
    }
}

static bool lay_out(const setup *s, thread_pool *threads, double top_hz, lattice *points)
{
    axis across = make_axis(s, false), up = make_axis(s, true);
    if (top_hz > 0 && !plan_axes(s, threads, top_hz, &across, &up))
        return false;
    points->n_cols = across.n_nodes;
    points->n_rows = up.n_nodes;
    if (across.n_nodes < across.n_pixels || up.n_nodes < up.n_pixels) {
        points->col_weights = calloc((size_t)across.n_nodes * across.n_pixels, sizeof(float));
        points->row_weights = calloc((size_t)up.n_nodes * up.n_pixels, sizeof(float));
        if (!points->col_weights || !points->row_weights)
            return false;
    }
    lay_out_axis(s, &across, points, points->col_weights);
    lay_out_axis(s, &up, points, points->row_weights);
    return true;
}

lattice *lattice_create(const setup *s, thread_pool *threads, double top_hz, bc_error *error)
{
    lattice *points = calloc(1, sizeof *points);
    if (points && lay_out(s, threads, top_hz, points))
        return points;
    lattice_destroy(points);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void lattice_destroy(lattice *points)
{
    if (!points)
        return;
    free(points->col_weights);
    free(points->row_weights);
    free(points);
}
