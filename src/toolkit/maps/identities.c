#include "src/toolkit/maps/identities.h"

#include "src/common/aperture.h"

#include <string.h>

static const double memory_s = 0.5, max_step_rad = 10 * M_PI / 180;

static int find_free(const identities *memory)
{
    bool is_taken[MAX_PEAKS + 2] = {false};
    for (int i = 0; i < memory->count; i++)
        is_taken[memory->known[i].number] = true;
    int number = 1;
    while (is_taken[number])
        number++;
    return number;
}

/* An array that is not quite flat tells the two sides apart at a high enough frequency. */
void identities_prepare(identities *memory, const bc_config *config, double top_hz)
{
    if (!memory->is_prepared)
        memory->form = symmetry_find(config->positions_m, config->n_mics);
    for (size_t m = 0; !memory->is_prepared && m < (size_t)config->n_mics; m++)
        if (memory->form.kind == SYMMETRY_FLAT)
            memory->depth_m = fmax(
                memory->depth_m, fabs(symmetry_height(&memory->form, config->positions_m + 3 * m)));
    memory->is_prepared = true;
    memory->has_images = memory->form.kind != SYMMETRY_NONE && !config->travel_times_s &&
                         8 * memory->depth_m * top_hz < config->speed_m_s;
}

static known_source describe(const double at_m[3], double time_s)
{
    known_source seen = {.range_m = sqrt(aperture_dot(at_m, at_m)) + 1e-6, .seen_s = time_s};
    aperture_find_direction((const double[3]){0}, at_m, seen.direction);
    return seen;
}

/* In a volume, two sources may lie in one direction. */
static double measure_step(const known_source *from, const known_source *to)
{
    const double step_rad = aperture_distance(from->direction, to->direction);
    return step_rad < max_step_rad ? hypot(step_rad, log(to->range_m / from->range_m)) : INFINITY;
}

/* Of the points that sound like `at_m`, the one nearest to a known source. */
static known_source find_image(const symmetry *form, const double at_m[3], const known_source *near)
{
    double near_m[3], wanted[3], direction[3], image_m[3];
    for (int i = 0; i < 3; i++)
        near_m[i] = near->range_m * near->direction[i];
    aperture_find_direction(form->middle, near_m, wanted);
    aperture_find_direction(form->middle, at_m, direction);
    symmetry_settle(form, direction, wanted);
    for (int i = 0; i < 3; i++)
        image_m[i] = form->middle[i] + aperture_distance(form->middle, at_m) * direction[i];
    return describe(image_m, 0);
}

/* Returns the place of the source, or the count if there is none. One that a louder peak has taken
 * can only be matched by its image. */
static int find_source(const identities *memory, const bool *is_taken, const double at_m[3])
{
    const known_source seen = describe(at_m, 0);
    int nearest = memory->count;
    double least = INFINITY;
    for (int i = 0; i < memory->count; i++) {
        const known_source *known = &memory->known[i];
        const known_source image =
            memory->has_images ? find_image(&memory->form, at_m, known) : seen;
        const bool is_image = 2 * aperture_distance(image.direction, known->direction) <
                              aperture_distance(seen.direction, known->direction);
        const double step = is_image      ? measure_step(known, &image)
                            : is_taken[i] ? INFINITY
                                          : measure_step(known, &seen);
        if (step < least) {
            nearest = i;
            least = step;
        }
    }
    return nearest;
}

void identities_assign(identities *memory, const bc_spot *peaks, int n_peaks, double time_s,
                       int *ids, int *numbers)
{
    bool is_taken[MAX_PEAKS] = {false};
    int n_kept = 0;
    for (int i = 0; i < memory->count; i++)
        if (fabs(time_s - memory->known[i].seen_s) <= memory_s ||
            memory->known[i].seen_s == memory->last_s)
            memory->known[n_kept++] = memory->known[i];
    memory->count = n_kept;
    memory->last_s = time_s;
    for (int p = 0; p < n_peaks; p++) {
        const double at_m[3] = {peaks[p].x_m, peaks[p].y_m, peaks[p].z_m};
        const int nearest = find_source(memory, is_taken, at_m);
        known_source seen = describe(at_m, time_s);
        seen.id = nearest < memory->count ? memory->known[nearest].id : ++memory->last_id;
        seen.number = nearest < memory->count ? memory->known[nearest].number : find_free(memory);
        ids[p] = seen.id;
        numbers[p] = seen.number;
        if (nearest == MAX_PEAKS || is_taken[nearest])
            continue;
        memory->count += nearest == memory->count;
        memory->known[nearest] = seen;
        is_taken[nearest] = true;
    }
}
