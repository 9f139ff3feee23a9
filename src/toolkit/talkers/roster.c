#include "src/toolkit/talkers/roster.h"

#include "src/common/level.h"

#include <string.h>

static const double kernel_deg = 5, steep_kernel_deg = 3, widest_kernel_deg = 20, tally_s = 0.12;
/* A talker appears where the tally stands so far above its usual level, and at such a share of its
 * top, while fresh votes come for so long; a click is over sooner. One who is remembered needs
 * less, and one who speaks less again. */
static const double birth_votes = 5, birth_share = 0.68, birth_s = 0.075, fresh_votes = 1;
static const double return_votes = 2.5, return_share = 0.4;
static const double speaking_votes = 2.2, speaking_share = 0.05, hold_s = 0.32;
/* Two who have spoken lately leave more echoes, so a third needs longer. If they are close enough,
 * their voices also mix into votes for a place between them. */
static const double lately_s = 1, third_birth_s = 0.09, mixing_deg = 130, between_birth_s = 0.15;
/* Two talkers are at least so far apart. */
static const double apart_deg = 25, gate_deg = 10;
/* One who has hardly spoken may have been an echo or a knock. */
static const double proven_s = 0.8, unproven_memory_s = 8;
/* The Kalman filter: a vote's scatter, the speed that a talker gains in a second, how long a speed
 * lasts, and for how long one walks on unheard. */
static const double scatter_deg = 8, speed_change_deg_s = 5, walk_s = 10, unheard_walk_s = 2;
static const double first_speed_deg_s = 6, most_votes = 6;

static double turn(double from_rad, double to_rad)
{
    return remainder(to_rad - from_rad, 2 * M_PI);
}

static double find_azimuth(int bearing)
{
    return remainder(2 * M_PI * bearing / N_BEARINGS, 2 * M_PI);
}

static int find_bearing(double azimuth_rad)
{
    return (int)(lround(azimuth_rad * N_BEARINGS / (2 * M_PI)) + N_BEARINGS) % N_BEARINGS;
}

static double weigh(double offset_rad, double width_deg)
{
    return exp(-0.5 * pow(to_degrees(offset_rad) / width_deg, 2));
}

static void count_votes(roster *all, const vote *votes, int n_votes, double step_s)
{
    const float fading = (float)exp(-step_s / tally_s);
    for (int b = 0; b < N_BEARINGS; b++) {
        const float kept = all->tally[b] > 1e-6F ? fading : 0;
        all->tally[b] *= kept;
        all->elevations[b] *= kept;
        all->fresh[b] = 0;
    }
    for (const vote *one = votes; one < votes + n_votes; one++) {
        /* High above the array, a small error is a wide turn. */
        const double width_deg =
            fmin(fmax(kernel_deg, steep_kernel_deg / cosf(one->elevation_rad)), widest_kernel_deg);
        const int reach = (int)ceil(3 * width_deg * N_BEARINGS / 360);
        const int middle = find_bearing(one->azimuth_rad) + N_BEARINGS;
        for (int i = middle - reach; i <= middle + reach; i++) {
            const int b = i % N_BEARINGS;
            const float weight =
                one->weight * (float)weigh(turn(one->azimuth_rad, find_azimuth(b)), width_deg);
            all->tally[b] += weight;
            all->fresh[b] += weight;
            all->elevations[b] += weight * one->elevation_rad;
        }
    }
}

typedef struct {
    double usual, height; /* the second is that of the highest summit, above the first */
} tally_levels;

/* The mean of what lies below the mean serves as a median. */
static tally_levels measure_tally(const roster *all)
{
    double mean = 0, top = 0, sum = 0;
    int count = 0;
    for (int b = 0; b < N_BEARINGS; b++) {
        mean += all->tally[b] / (double)N_BEARINGS;
        top = all->tally[b] > top ? all->tally[b] : top;
    }
    for (int b = 0; b < N_BEARINGS; b++) {
        sum += all->tally[b] <= mean ? all->tally[b] : 0;
        count += all->tally[b] <= mean;
    }
    const double usual = sum / fmax(count, 1);
    return (tally_levels){usual, top - usual};
}

static bool stands_out(const roster *all, int bearing, tally_levels levels, double votes,
                       double share)
{
    return all->tally[bearing] - levels.usual >= fmax(votes, share * levels.height);
}

static void predict(talker *one, double step_s)
{
    double *covariance = one->covariance;
    const double kept = exp(-step_s / walk_s);
    one->azimuth_rad = turn(0, one->azimuth_rad + one->speed_rad_s * step_s);
    one->speed_rad_s *= kept;
    covariance[0] += step_s * (2 * covariance[1] + step_s * covariance[2]);
    covariance[1] = kept * (covariance[1] + step_s * covariance[2]);
    covariance[2] = kept * kept * covariance[2] + step_s * pow(to_radians(speed_change_deg_s), 2);
}

/* The votes of one block err together, so many count for little more than a few. */
static void correct(talker *one, const vote *votes, int n_votes)
{
    double weights = 0, offset_rad = 0, elevation_rad = 0, *covariance = one->covariance;
    for (const vote *v = votes; v < votes + n_votes; v++) {
        const double own_rad = turn(one->azimuth_rad, v->azimuth_rad);
        const double weight = v->weight * v->sharpness * weigh(own_rad, gate_deg);
        weights += weight;
        offset_rad += weight * own_rad;
        elevation_rad += weight * v->elevation_rad;
    }
    if (weights < 0.1)
        return;
    const double count = 1 / (1 / weights + 1 / most_votes);
    const double spread = covariance[0] + pow(to_radians(scatter_deg), 2) / count;
    const double gains[2] = {covariance[0] / spread, covariance[1] / spread};
    one->azimuth_rad = turn(0, one->azimuth_rad + gains[0] * offset_rad / weights);
    one->speed_rad_s += gains[1] * offset_rad / weights;
    one->elevation_rad += count / (count + 50) * (elevation_rad / weights - one->elevation_rad);
    covariance[2] -= gains[1] * covariance[1];
    covariance[1] -= gains[0] * covariance[1];
    covariance[0] -= gains[0] * covariance[0];
}

/* The summit of the tally within the gate round an azimuth, or -1 if it rises on beyond that. */
static int find_summit(const roster *all, double azimuth_rad)
{
    const int reach = (int)(gate_deg * N_BEARINGS / 360),
              middle = find_bearing(azimuth_rad) + N_BEARINGS;
    int best = middle;
    for (int i = middle - reach; i <= middle + reach; i++)
        best = all->tally[i % N_BEARINGS] > all->tally[best % N_BEARINGS] ? i : best;
    return abs(best - middle) < reach ? best % N_BEARINGS : -1;
}

/* Sound from near one who speaks is that one's, even where a silent talker stands. */
static bool is_near_speaker(const roster *all, double azimuth_rad)
{
    for (const talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++)
        if (one->is_speaking && fabs(turn(one->azimuth_rad, azimuth_rad)) < to_radians(apart_deg))
            return true;
    return false;
}

static void follow(roster *all, talker *one, const vote *votes, int n_votes, tally_levels levels,
                   double step_s)
{
    talker expected = *one;
    if (!one->is_speaking && one->quiet_s < unheard_walk_s)
        predict(&expected, one->quiet_s - hold_s);
    const int summit = find_summit(all, expected.azimuth_rad);
    const bool is_heard =
        summit >= 0 &&
        (one->is_speaking ? stands_out(all, summit, levels, speaking_votes, speaking_share)
                          : stands_out(all, summit, levels, return_votes, return_share) &&
                                !is_near_speaker(all, expected.azimuth_rad));
    if (is_heard)
        *one = expected;
    one->quiet_s = is_heard ? 0 : one->quiet_s + step_s;
    one->spoken_s += is_heard ? step_s : 0;
    one->is_speaking = one->quiet_s < hold_s;
    if (one->is_speaking)
        predict(one, step_s);
    if (is_heard)
        correct(one, votes, n_votes);
    const double height = is_heard ? all->tally[summit] - levels.usual : 0;
    one->confidence += step_s / tally_s * (height / (height + birth_votes) - one->confidence);
    if (one->spoken_s < proven_s && one->quiet_s > unproven_memory_s)
        *one = (talker){0};
}

/* How far an azimuth is from the way that a silent talker may have walked on. */
static double measure_gap(const talker *one, double azimuth_rad)
{
    const double walked_rad = one->speed_rad_s * fmin(one->quiet_s, unheard_walk_s);
    const double offset_rad = turn(one->azimuth_rad, azimuth_rad);
    return fabs(offset_rad - fmin(fmax(offset_rad, fmin(walked_rad, 0)), fmax(walked_rad, 0)));
}

/* A free one, or else that of the talker who has been silent longest, unproven ones first. */
static talker *find_slot(roster *all)
{
    talker *best = NULL;
    double most = 0;
    for (talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++) {
        const double claim =
            !one->id ? INFINITY : one->quiet_s + (one->spoken_s < proven_s ? 1e9 : 0);
        if (!one->is_speaking && claim > most) {
            best = one;
            most = claim;
        }
    }
    return best;
}

/* For how long a new talker must stand out at an azimuth. */
static double find_birth_s(const roster *all, double azimuth_rad)
{
    double nearest_rad[2] = {M_PI, M_PI}; /* to the left, and to the right */
    int count = 0;
    for (const talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++)
        if (one->id && one->quiet_s < lately_s) {
            const double offset_rad = turn(azimuth_rad, one->azimuth_rad);
            nearest_rad[offset_rad > 0] = fmin(nearest_rad[offset_rad > 0], fabs(offset_rad));
            count++;
        }
    if (nearest_rad[0] + nearest_rad[1] < to_radians(mixing_deg))
        return between_birth_s;
    return count >= 2 ? third_birth_s : birth_s;
}

/* It is the nearest silent talker, who has moved, or else a new one. */
static void admit(roster *all, int bearing)
{
    const double azimuth_rad = find_azimuth(bearing);
    if (is_near_speaker(all, azimuth_rad))
        return;
    talker *one = NULL;
    double least_rad = to_radians(apart_deg);
    for (talker *other = all->slots; other < all->slots + BC_MAX_TALKERS; other++)
        if (other->id && measure_gap(other, azimuth_rad) < least_rad) {
            one = other;
            least_rad = measure_gap(other, azimuth_rad);
        }
    if (!one) {
        one = find_slot(all);
        if (!one || all->risen_s[bearing] < find_birth_s(all, azimuth_rad))
            return;
        *one = (talker){++all->last_id, .confidence = 0.5,
                        .elevation_rad = all->elevations[bearing] / all->tally[bearing]};
    }
    one->is_speaking = true;
    one->quiet_s = 0;
    one->azimuth_rad = azimuth_rad;
    memcpy(
        one->covariance,
        (const double[]){pow(to_radians(kernel_deg), 2), 0, pow(to_radians(first_speed_deg_s), 2)},
        sizeof one->covariance);
}

static void admit_summits(roster *all, tally_levels levels, double step_s)
{
    for (int b = 0; b < N_BEARINGS; b++) {
        const bool is_high = stands_out(all, b, levels, birth_votes, birth_share);
        all->risen_s[b] =
            is_high ? all->risen_s[b] + (all->fresh[b] >= fresh_votes ? (float)step_s : 0) : 0;
        if (all->risen_s[b] >= birth_s && find_summit(all, find_azimuth(b)) == b)
            admit(all, b);
    }
}

/* Of two who have come to share a place, the one who has spoken less falls silent. */
static void part_twins(roster *all)
{
    for (talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++)
        for (const talker *other = all->slots; other < all->slots + BC_MAX_TALKERS; other++)
            if (one->is_speaking && other->is_speaking && one->spoken_s < other->spoken_s &&
                fabs(turn(one->azimuth_rad, other->azimuth_rad)) < to_radians(gate_deg)) {
                one->is_speaking = false;
                one->quiet_s = fmax(one->quiet_s, hold_s);
            }
}

void roster_update(roster *all, const vote *votes, int n_votes, double step_s)
{
    count_votes(all, votes, n_votes, step_s);
    const tally_levels levels = measure_tally(all);
    for (talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++)
        if (one->id)
            follow(all, one, votes, n_votes, levels, step_s);
    admit_summits(all, levels, step_s);
    part_twins(all);
}

void roster_interrupt(roster *all)
{
    for (int b = 0; b < N_BEARINGS; b++)
        all->tally[b] = all->elevations[b] = all->risen_s[b] = 0;
    for (talker *one = all->slots; one < all->slots + BC_MAX_TALKERS; one++) {
        one->is_speaking = false;
        one->quiet_s = fmax(one->quiet_s, hold_s);
    }
}
