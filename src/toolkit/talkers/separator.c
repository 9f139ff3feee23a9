#include "src/toolkit/talkers/separator.h"

#include "src/common/level.h"
#include "src/toolkit/hermitian.h"

#include <string.h>

enum { GROUP = SEPARATOR_GROUP, NOISE = BC_MAX_TALKERS, N_CLASSES, HOPS_A_SOLVE = 4 };

/* A class starts as a diffuse field with the weight of so many blocks, and a talker's with as much
 * again of its wave. */
static const double start_blocks = 10;
/* Of a class's shape: with few microphones, and with the most. Then that of the filter. */
static const double least_loading = 0.001, most_loading = 0.05, filter_loading = 0.0001;
static const double silent_prior = 0.05, noise_prior = 0.2;
/* The priors follow each class's share of this band. */
static const double voice_low_hz = 200, voice_top_hz = 5000;
/* A class forgets over so much of its own speech, and over so long a walk. */
static const double memory_s = 12, memory_deg = 30, least_walk_deg = 3;
/* A voice is multiplied by its share, smoothed from block to block and kept above a floor. */
static const double share_memory = 0.35, least_share = 0.03;
/* A bin's floor falls and rises by so much in each block, and so follows its quiet moments. */
static const double floor_fall = 0.85, floor_rise = 1.02;
/* Noise is expected at so many times the floor. A louder bin is less likely noise, by a power of
 * the ratio and within bounds, and teaches that class less: it would else learn a voice, and keep
 * it. */
static const double noise_ratio = 5, noise_exponent = 3, least_quietness = 0.02, most_quietness = 7;
static const float least_power = 1e-30F;

/* Its arrays have a part for each group of bins, which is laid out as in hermitian.h. */
typedef struct {
    int id;
    double azimuth_rad, elevation_rad;           /* that `wave` is of */
    double kept;                                 /* of what it has learnt, at the next solve */
    float *shape, *factor, *covariance;          /* matrices */
    float *wave, *filter;                        /* vectors */
    float *log_size, *forms, *shares, *smoothed; /* [n_bins] */
} sound_class;

struct separator {
    subarray set;
    hermitian_shape group;
    size_t n_bins, n_groups, matrix_size, vector_size; /* the last two of one group */
    double bin_hz, hop_s;
    int64_t n_blocks;
    sound_class classes[N_CLASSES];
    float *memory, *diffuse, *sum; /* the first holds all the arrays; the last is of one group */
    float *floors, *quietness;     /* the second is the expected noise over the power */
    float *x, *powers;             /* the spectra by groups, and their mean square */
};

static float *take(float **next, size_t count)
{
    *next += count;
    return *next - count;
}

static void fill_diffuse(separator *s)
{
    for (size_t k = 0; k < s->n_bins; k++)
        for (size_t m = 0; m < s->group.n_mics; m++)
            for (size_t n = 0; n <= m; n++) {
                const double x = 2 * M_PI * (double)(k + 1) * s->bin_hz / s->set.speed_m_s *
                                 aperture_distance(s->set.positions_m[m], s->set.positions_m[n]);
                s->diffuse[k / GROUP * s->matrix_size + hermitian_find_pair(s->group, m, n) +
                           k % GROUP] = x > 0 ? (float)(sin(x) / x) : 1;
            }
}

separator *separator_create(const subarray *set, int n_bins, double bin_hz, double hop_s,
                            bc_error *error)
{
    separator *s = allocate(sizeof *s, error);
    if (!s)
        return NULL;
    const hermitian_shape group = {set->count, GROUP};
    *s = (separator){*set,
                     group,
                     n_bins,
                     n_bins / GROUP,
                     hermitian_count_values(group),
                     2 * group.n_mics * GROUP,
                     bin_hz,
                     hop_s};
    const size_t n_matrix = s->n_groups * s->matrix_size, n_vector = s->n_groups * s->vector_size;
    const size_t of_class = 3 * n_matrix + 2 * n_vector + 4 * s->n_bins;
    float *next = s->memory = allocate(sizeof(float) * (N_CLASSES * of_class + n_matrix +
                                                        s->matrix_size + n_vector + 3 * s->n_bins),
                                       error);
    if (!s->memory) {
        free(s);
        return NULL;
    }
    for (sound_class *c = s->classes; c < s->classes + N_CLASSES; c++) {
        float **const arrays[] = {&c->shape,    &c->factor, &c->covariance, &c->wave,    &c->filter,
                                  &c->log_size, &c->forms,  &c->shares,     &c->smoothed};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            *arrays[i] = take(&next, i < 3 ? n_matrix : i < 5 ? n_vector : s->n_bins);
    }
    s->diffuse = take(&next, n_matrix);
    s->sum = take(&next, s->matrix_size);
    s->x = take(&next, n_vector);
    s->powers = take(&next, s->n_bins);
    s->floors = take(&next, s->n_bins);
    s->quietness = take(&next, s->n_bins);
    s->classes[NOISE].id = -1;
    fill_diffuse(s);
    return s;
}

void separator_destroy(separator *s)
{
    if (!s)
        return;
    free(s->memory);
    free(s);
}

static void aim(const separator *s, sound_class *c, const talker *who)
{
    double direction[3], delays_s[SUBARRAY_MOST];
    c->azimuth_rad = who->azimuth_rad;
    c->elevation_rad = who->elevation_rad;
    subarray_make_direction(who->azimuth_rad, who->elevation_rad, direction);
    subarray_find_delays(&s->set, direction, delays_s);
    for (size_t m = 0; m < s->group.n_mics; m++)
        for (size_t k = 0; k < s->n_bins; k++) {
            float *value = c->wave + k / GROUP * s->vector_size + 2 * m * GROUP + k % GROUP;
            const float phase_rad = (float)(-2 * M_PI * (double)(k + 1) * s->bin_hz * delays_s[m]);
            value[0] = cosf(phase_rad);
            value[GROUP] = sinf(phase_rad);
        }
}

/* Returns whether the slot has changed hands. */
static bool follow(const separator *s, sound_class *c, const talker *who)
{
    if (c->id != who->id) {
        c->id = who->id;
        c->kept = 0;
        memset(c->smoothed, 0, s->n_bins * sizeof *c->smoothed);
        aim(s, c, who);
        return true;
    }
    const double walk_deg =
        fabs(to_degrees(remainder(who->azimuth_rad - c->azimuth_rad, 2 * M_PI)));
    if (walk_deg > least_walk_deg)
        c->kept *= exp(-walk_deg / memory_deg);
    if (fmax(walk_deg, fabs(to_degrees(who->elevation_rad - c->elevation_rad))) > least_walk_deg)
        aim(s, c, who);
    return false;
}

/* The factor is that of the class's start and what it has learnt, scaled to a mean diagonal of 1.
 */
static void solve_shape(const separator *s, sound_class *c, size_t g)
{
    const bool is_noise = c == &s->classes[NOISE];
    const float kept = (float)c->kept;
    const size_t first = g * s->matrix_size, n_mics = s->group.n_mics;
    float *restrict factor = c->factor + first, *restrict shape = c->shape + first;
    float *restrict covariance = c->covariance + first, weights[GROUP], scales[GROUP] = {0};
    for (size_t i = 0; i < s->matrix_size; i++) {
        covariance[i] *= kept;
        shape[i] *= kept;
        factor[i] = shape[i] + (float)start_blocks * s->diffuse[first + i];
    }
    for (size_t k = 0; k < GROUP; k++)
        weights[k] = (float)start_blocks;
    if (!is_noise)
        hermitian_add(s->group, factor, c->wave + g * s->vector_size, weights);
    for (size_t m = 0; m < n_mics; m++)
        for (size_t k = 0; k < GROUP; k++)
            scales[k] += factor[hermitian_find_pair(s->group, m, m) + k];
    for (size_t k = 0; k < GROUP; k++)
        scales[k] = (float)n_mics / scales[k];
    for (size_t i = 0; i < s->matrix_size; i += GROUP)
        for (size_t k = 0; k < GROUP; k++)
            factor[i + k] *= scales[k];
    const double size = fmax(0, (double)n_mics - 6) / (SUBARRAY_MOST - 6);
    hermitian_factorise(s->group, factor,
                        (float)(least_loading * pow(most_loading / least_loading, size)), 0);
    for (size_t k = 0; k < GROUP; k++) {
        float product = 1;
        for (size_t m = 0; m < n_mics; m++)
            product *= factor[hermitian_find_pair(s->group, m, m) + k];
        c->log_size[g * GROUP + k] = -2 * logf(product);
    }
}

static void solve_filters(separator *s, size_t g)
{
    memset(s->sum, 0, s->matrix_size * sizeof *s->sum);
    for (const sound_class *c = s->classes; c < s->classes + N_CLASSES; c++)
        for (size_t i = 0; c->id && i < s->matrix_size; i++)
            s->sum[i] += c->covariance[g * s->matrix_size + i];
    hermitian_factorise(s->group, s->sum, (float)filter_loading, least_power);
    for (const sound_class *c = s->classes; c < s->classes + NOISE; c++) {
        float *filter = c->filter + g * s->vector_size, forms[GROUP];
        if (!c->id)
            continue;
        for (size_t m = 0; m < s->group.n_mics; m++)
            memcpy(filter + 2 * m * GROUP,
                   c->covariance + g * s->matrix_size + hermitian_find_pair(s->group, m, 0),
                   sizeof(float[2 * GROUP]));
        hermitian_whiten(s->group, s->sum, filter, forms);
        hermitian_finish_solving(s->group, s->sum, filter);
    }
}

/* A class that has learnt nothing since the last time keeps its factor. */
static void solve_shapes(separator *s)
{
    for (sound_class *c = s->classes; c < s->classes + N_CLASSES; c++) {
        for (size_t g = 0; c->id && c->kept < 1 && g < s->n_groups; g++)
            solve_shape(s, c, g);
        c->kept = 1;
    }
}

static void gather(separator *s, const float *spectra)
{
    const size_t n_rows = 2 * s->group.n_mics;
    for (size_t k = 0; k < s->n_bins; k++)
        s->powers[k] = least_power;
    for (size_t g = 0; g < s->n_groups; g++)
        for (size_t row = 0; row < n_rows; row++)
            for (size_t k = 0; k < GROUP; k++) {
                const float value = spectra[row * s->n_bins + g * GROUP + k];
                s->x[g * s->vector_size + row * GROUP + k] = value;
                s->powers[g * GROUP + k] += value * value / (float)s->group.n_mics;
            }
}

static void follow_floors(separator *s)
{
    for (size_t k = 0; k < s->n_bins; k++) {
        const float power = s->powers[k], was = s->n_blocks > HOPS_A_SOLVE ? s->floors[k] : power;
        s->floors[k] = was * (float)(power < was ? floor_fall : floor_rise);
        s->quietness[k] = (float)noise_ratio * s->floors[k] / power;
    }
}

/* Fills each class's shares with its likelihood, as a share of the best. */
static void find_likelihoods(separator *s)
{
    for (sound_class *c = s->classes; c < s->classes + N_CLASSES; c++) {
        for (size_t g = 0; c->id && g < s->n_groups; g++) {
            float whitened[2 * SUBARRAY_MOST * GROUP];
            memcpy(whitened, s->x + g * s->vector_size, s->vector_size * sizeof *whitened);
            hermitian_whiten(s->group, c->factor + g * s->matrix_size, whitened,
                             c->forms + g * GROUP);
        }
        for (size_t k = 0; c->id && k < s->n_bins; k++) {
            c->forms[k] = c->forms[k] / s->powers[k] + 1e-3F;
            c->shares[k] = -c->log_size[k] - (float)s->group.n_mics * logf(c->forms[k]);
        }
    }
    for (size_t k = 0; k < s->n_bins; k++) {
        const float quietness =
            fminf(fmaxf(s->quietness[k], (float)least_quietness), (float)most_quietness);
        s->classes[NOISE].shares[k] += (float)noise_exponent * logf(quietness);
        float best = -INFINITY;
        for (const sound_class *c = s->classes; c < s->classes + N_CLASSES; c++)
            best = c->id && c->shares[k] > best ? c->shares[k] : best;
        for (const sound_class *c = s->classes; c < s->classes + N_CLASSES; c++)
            c->shares[k] = c->id && c->shares[k] > best - 20 ? expf(c->shares[k] - best) : 0;
    }
}

/* Weights the shares by class, and makes them add up to 1. Each weight becomes the class's mean. */
static void reweigh(separator *s, float weights[N_CLASSES])
{
    const size_t first = (size_t)(voice_low_hz / s->bin_hz);
    const size_t end = (size_t)fmin(voice_top_hz / s->bin_hz, (double)s->n_bins);
    float sums[N_CLASSES] = {0};
    for (size_t k = 0; k < s->n_bins; k++) {
        float total = least_power;
        for (int i = 0; i < N_CLASSES; i++)
            total += weights[i] * s->classes[i].shares[k];
        for (int i = 0; i < N_CLASSES; i++)
            sums[i] += k >= first && k < end ? weights[i] * s->classes[i].shares[k] / total : 0;
    }
    for (int i = 0; i < N_CLASSES; i++)
        weights[i] = sums[i] / (float)(end - first) + 1e-4F;
}

static void share_out(separator *s, const talker slots[BC_MAX_TALKERS])
{
    float priors[N_CLASSES], weights[N_CLASSES];
    for (int i = 0; i < N_CLASSES; i++)
        weights[i] = priors[i] = (float)(i == NOISE             ? noise_prior
                                         : slots[i].is_speaking ? 1
                                                                : silent_prior);
    for (int round = 0; round < 2; round++) {
        reweigh(s, weights);
        for (int i = 0; i < N_CLASSES; i++)
            weights[i] *= priors[i];
    }
    for (size_t k = 0; k < s->n_bins; k++) {
        float total = least_power;
        for (int i = 0; i < N_CLASSES; i++)
            total += s->classes[i].shares[k] *= weights[i];
        for (int i = 0; i < N_CLASSES; i++)
            s->classes[i].shares[k] /= total;
    }
}

static void learn(const separator *s, sound_class *c)
{
    const bool is_noise = c == &s->classes[NOISE];
    for (size_t g = 0; g < s->n_groups; g++) {
        const float *x = s->x + g * s->vector_size;
        float shares[GROUP], weights[GROUP];
        for (size_t k = 0, bin = g * GROUP; k < GROUP; k++, bin++) {
            shares[k] = c->shares[bin] * (is_noise ? fminf(s->quietness[bin], 1) : 1);
            weights[k] = shares[k] * (float)s->group.n_mics / (c->forms[bin] * s->powers[bin]);
        }
        hermitian_add(s->group, c->shape + g * s->matrix_size, x, weights);
        hermitian_add(s->group, c->covariance + g * s->matrix_size, x, shares);
    }
    c->kept *= exp(-s->hop_s / memory_s);
}

static void filter_voice(const separator *s, const sound_class *c, float *voice)
{
    memset(voice, 0, 2 * s->n_bins * sizeof *voice);
    for (size_t row = 0; c->id && row < s->n_groups * s->group.n_mics; row++) {
        const float *w = c->filter + 2 * row * GROUP, *x = s->x + 2 * row * GROUP;
        float *restrict real = voice + row / s->group.n_mics * GROUP;
        for (size_t k = 0; k < GROUP; k++) {
            real[k] += w[k] * x[k] + w[GROUP + k] * x[GROUP + k];
            real[s->n_bins + k] += w[k] * x[GROUP + k] - w[GROUP + k] * x[k];
        }
    }
    for (size_t k = 0; c->id && k < s->n_bins; k++) {
        c->smoothed[k] += (float)(1 - share_memory) * (c->shares[k] + 1e-9F - c->smoothed[k]);
        const float gain = fmaxf(c->smoothed[k], (float)least_share);
        voice[k] *= gain;
        voice[s->n_bins + k] *= gain;
    }
}

void separator_run(separator *s, const talker slots[BC_MAX_TALKERS], const float *spectra,
                   float *voices)
{
    bool must_solve = s->n_blocks++ % HOPS_A_SOLVE == 0;
    for (int i = 0; i < BC_MAX_TALKERS; i++)
        must_solve |= follow(s, &s->classes[i], &slots[i]);
    if (must_solve)
        solve_shapes(s);
    gather(s, spectra);
    follow_floors(s);
    find_likelihoods(s);
    share_out(s, slots);
    for (int i = 0; i < BC_MAX_TALKERS; i++)
        if (slots[i].is_speaking)
            learn(s, &s->classes[i]);
    learn(s, &s->classes[NOISE]);
    for (size_t g = 0; must_solve && g < s->n_groups; g++)
        solve_filters(s, g);
    for (size_t i = 0; i < BC_MAX_TALKERS; i++)
        filter_voice(s, &s->classes[i], voices + 2 * i * s->n_bins);
}
