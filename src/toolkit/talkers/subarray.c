#include "src/toolkit/talkers/subarray.h"

#include "src/common/sort.h"

#include <string.h>

/* A larger array's part reaches at least so far from the middle. */
static const double part_radius_m = 0.12;
/* The wave is curved as that of a talker so far away. */
static const double talker_distance_m = 2;
/* The cosine of the most that a level array's axis, or an upright line, may lean. */
static const double upright_cosine = 0.9;

/* Takes the one that is farthest from those taken, again and again. */
static void choose_part(const double (*positions_m)[3], int count, bool *is_taken)
{
    double middle_m[3], radii_m[BC_MAX_MICS], gaps_m[BC_MAX_MICS];
    aperture_find_middle(positions_m[0], count, middle_m);
    for (int m = 0; m < count; m++)
        radii_m[m] = aperture_distance(positions_m[m], middle_m);
    memcpy(gaps_m, radii_m, count * sizeof *gaps_m);
    sort_ascending(gaps_m, count);
    const double radius_m = fmax(part_radius_m, gaps_m[SUBARRAY_MOST - 1]);
    for (int m = 0; m < count; m++)
        gaps_m[m] = radii_m[m] <= radius_m ? INFINITY : -1;
    for (int n_taken = 0; n_taken < SUBARRAY_MOST; n_taken++) {
        int next = 0;
        for (int m = 1; m < count; m++)
            next = gaps_m[m] > gaps_m[next] ? m : next;
        is_taken[next] = true;
        for (int m = 0; m < count; m++)
            gaps_m[m] = fmin(gaps_m[m], aperture_distance(positions_m[m], positions_m[next]));
        gaps_m[next] = -1;
    }
}

static void take_mics(subarray *set, const bc_config *config)
{
    double positions_m[BC_MAX_MICS][3];
    int in_use[BC_MAX_MICS], count = 0;
    bool is_taken[BC_MAX_MICS] = {false};
    for (int m = 0; m < config->n_mics; m++)
        if (config->gains[m] != 0) {
            memcpy(positions_m[count], config->positions_m + (size_t)3 * m, sizeof *positions_m);
            in_use[count++] = m;
        }
    if (count > SUBARRAY_MOST)
        choose_part((const double(*)[3])positions_m, count, is_taken);
    for (int i = 0; i < count; i++)
        if (count <= SUBARRAY_MOST || is_taken[i]) {
            const int m = in_use[i];
            memcpy(set->positions_m[set->count], positions_m[i], sizeof *positions_m);
            set->channels[set->count] = config->channels ? config->channels[m] : m;
            set->gains[set->count++] = (float)config->gains[m];
        }
}

/* A level array looks up, and any other ahead; one that lies along z looks to the right. */
static void choose_side(subarray *set)
{
    const double *axis = set->form.axis;
    const bool is_line = set->form.kind == SYMMETRY_LINE;
    const double normal[3] = {is_line ? -axis[2] : axis[0], is_line ? 0 : axis[1],
                              is_line ? axis[0] : axis[2]};
    set->is_level = set->form.kind == SYMMETRY_FLAT && fabs(axis[1]) > upright_cosine;
    const double facing = normal[set->is_level ? 1 : fabs(normal[2]) > 1e-3 ? 2 : 0];
    for (int i = 0; i < 3 && set->form.kind != SYMMETRY_NONE; i++)
        set->side[i] = copysign(1, facing) * normal[i];
}

bool subarray_choose(subarray *set, const bc_config *config, bc_error *error)
{
    *set = (subarray){.speed_m_s = config->speed_m_s};
    take_mics(set, config);
    if (set->count < SUBARRAY_LEAST)
        return FAIL(error, BC_ERROR_INPUT,
                    "--talkers needs at least %d working microphones, and has %d; `beamcam check` "
                    "shows which are dead",
                    SUBARRAY_LEAST, set->count);
    mic_pair closest, widest;
    aperture_find_pairs(set->positions_m[0], set->count, &closest, &widest);
    set->aperture_m = widest.distance;
    set->form = symmetry_find(set->positions_m[0], set->count);
    if (set->form.kind == SYMMETRY_LINE && fabs(set->form.axis[1]) > upright_cosine)
        return FAIL(error, BC_ERROR_INPUT,
                    "--talkers tells people apart by their azimuth, which an upright line cannot "
                    "hear; lay it level, and say so by --rotate 90");
    choose_side(set);
    return true;
}

void subarray_make_direction(double azimuth_rad, double elevation_rad, double direction[3])
{
    direction[0] = cos(elevation_rad) * sin(azimuth_rad);
    direction[1] = sin(elevation_rad);
    direction[2] = cos(elevation_rad) * cos(azimuth_rad);
}

void subarray_find_delays(const subarray *set, const double direction[3],
                          double delays_s[SUBARRAY_MOST])
{
    double talker_m[3];
    for (int i = 0; i < 3; i++)
        talker_m[i] = set->form.middle[i] + talker_distance_m * direction[i];
    for (int m = 0; m < set->count; m++)
        delays_s[m] =
            (aperture_distance(talker_m, set->positions_m[m]) - talker_distance_m) / set->speed_m_s;
}
