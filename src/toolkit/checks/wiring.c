/* The delays that were measured, against those of the best point source for the array as given. */
#include "src/toolkit/checks/findings.h"
#include "src/toolkit/checks/shift.h"
#include "src/toolkit/checks/wavefront.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_MICS_FOR_PATHS = 7, MAX_PATH_SHIFT = 8 };
/* Independent noise reaches a clarity of about 2. A band of less than an octave has peaks of
 * either sign that are nearly as high as the true one. */
static const double least_clarity = 10, least_spread = 0.17;
static const double unlike_share = 0.3, much_quieter = 0.1;
/* A channel's sign means something only if it is this like the others, and its path is right to
 * this share of a wavelength. */
static const double like_share = 0.6, sign_wavelengths = 1.0 / 6;
/* In deviations of the paths; and the least path that is believed, however clean the sound is. */
static const double swap_deviations = 6, outlier_deviations = 8, least_swap_m = 4e-4;
/* What positions and microphones are off by in a sound array; and echoes add about this many
 * radians of the sound's phase for all that is unlike. */
static const double sound_error_m = 1.5e-3, sound_error_share = 0.01, echo_rad = 2.5;

typedef struct {
    const evidence *heard;
    int n_mics, channels[BC_MAX_MICS];
    double powers[BC_MAX_MICS];
    delay_set delays;
    path_set measured;
    wavefront wave;
    bool is_explained[BC_MAX_MICS];
    bool is_unlike[BC_MAX_MICS]; /* the others, so that its delay and its sign mean nothing */
} inquiry;

static double find_misfit_m(const inquiry *q, int m)
{
    return q->measured.paths_m[m] - q->wave.paths_m[m];
}

static void name_unlike(fault_list *list, inquiry *q, fault_kind kind)
{
    double mean_power = 0, least_share = 1;
    for (int m = 0; m < q->n_mics; m++)
        mean_power += q->powers[m] / q->n_mics;
    int channels[BC_MAX_MICS], count = 0;
    for (int m = 0; m < q->n_mics; m++) {
        const double share = fabs(q->delays.arrivals[m].likeness) / q->delays.likeness;
        q->is_explained[m] = q->is_unlike[m] = share < unlike_share;
        if (q->is_explained[m] &&
            (q->powers[m] < much_quieter * mean_power) == (kind == FAULT_DEAD))
            channels[count++] = q->channels[m], least_share = fmin(least_share, share);
    }
    if (count == 0)
        return;
    const channel_subject who = findings_name_channels(channels, count);
    findings_add(list, kind, channels, count,
                 "%s %s %s: only %.0f %% as coherent with the source as the others, and the "
                 "rest is noise",
                 who.name, who.verb, kind == FAULT_DEAD ? "dead" : "noisy", 100 * least_share);
}

/* The remedy takes the place of an --invert that is given already. */
static void name_inverted(fault_list *list, const inquiry *q)
{
    const take_rig *rig = q->heard->rig;
    bool must_invert[BC_MAX_MICS];
    int found[BC_MAX_MICS], all[BC_MAX_MICS], n_found = 0, n_all = 0;
    memcpy(must_invert, rig->is_inverted, sizeof must_invert);
    for (int m = 0; m < q->n_mics; m++)
        if (q->delays.arrivals[m].likeness < 0 && !q->is_unlike[m])
            found[n_found++] = q->channels[m], must_invert[q->heard->mics[m]] ^= true;
    for (int mic = 0; mic < rig->array.n_mics; mic++)
        if (must_invert[mic])
            all[n_all++] = rig->channels[mic];
    if (n_found == 0)
        return;
    const channel_subject who = findings_name_channels(found, n_found);
    fault *inverted = findings_add(list, FAULT_INVERTED, found, n_found,
                                   "%s %s inverted: the sound has the opposite sign to the others'",
                                   who.name, who.verb);
    const int length = snprintf(inverted->remedy, REMEDY_SIZE, "--invert %s", n_all ? "" : "none");
    text_list_channels(all, n_all, inverted->remedy + length, REMEDY_SIZE - length);
}

/* Finds the pair that exchanging would bring the most into line. */
static bool find_swap(const inquiry *q, double least_m, int pair[2])
{
    double best_gain = 0;
    for (int m = 0; m < q->n_mics; m++)
        for (int n = 0; n < m && !q->is_explained[m]; n++) {
            const double apart_m = q->wave.paths_m[n] - q->wave.paths_m[m];
            const double left_m =
                fmax(fabs(find_misfit_m(q, m) - apart_m), fabs(find_misfit_m(q, n) + apart_m));
            const double gain = fabs(apart_m) - 3 * left_m;
            if (!q->is_explained[n] && fabs(apart_m) > least_m &&
                left_m < fmax(3 * q->wave.scatter_m, 0.15 * fabs(apart_m)) && gain > best_gain)
                best_gain = gain, pair[0] = n, pair[1] = m;
        }
    return best_gain > 0;
}

/* Returns their count. Each pair's channels are then explained. */
static int find_swaps(inquiry *q, double least_m, int pairs[][2])
{
    int count = 0;
    for (; find_swap(q, least_m, pairs[count]); count++)
        q->is_explained[pairs[count][0]] = q->is_explained[pairs[count][1]] = true;
    return count;
}

/* Every pair's remedy is the one list that mends them all. */
static void name_swapped(fault_list *list, const inquiry *q, int pairs[][2], int n_pairs)
{
    const take_rig *rig = q->heard->rig;
    int order[BC_MAX_MICS];
    memcpy(order, rig->channels, sizeof order);
    for (int i = 0; i < 2 * n_pairs; i++)
        order[q->heard->mics[pairs[i / 2][i % 2]]] = q->channels[pairs[i / 2][!(i % 2)]];
    for (int i = 0; i < n_pairs; i++) {
        const int channels[2] = {q->channels[pairs[i][0]], q->channels[pairs[i][1]]};
        fault *swap = findings_add(
            list, FAULT_SWAPPED, channels, 2,
            "channels %d and %d are swapped: each hears the source when the other should, "
            "by a path that differs by %.1f mm",
            channels[0] + 1, channels[1] + 1, 1e3 * fabs(find_misfit_m(q, pairs[i][0])));
        const int length = snprintf(swap->remedy, REMEDY_SIZE, "--channels ");
        text_list_channels(order, rig->array.n_mics, swap->remedy + length, REMEDY_SIZE - length);
    }
}

/* A weak likeness has peaks of either sign half a period apart, so --invert would not make such a
 * channel fit. */
static void name_unfit(fault_list *list, inquiry *q)
{
    const double most_m = sign_wavelengths * q->heard->speed_m_s / q->delays.rms_hz;
    int channels[BC_MAX_MICS], count = 0;
    for (int m = 0; m < q->n_mics; m++) {
        const double share = q->delays.arrivals[m].likeness / q->delays.likeness;
        const bool is_off = fabs(find_misfit_m(q, m)) > most_m;
        if (q->is_explained[m] ||
            !(share < 0 ? is_off || -share < like_share : is_off && share < like_share))
            continue;
        q->is_explained[m] = q->is_unlike[m] = true;
        channels[count++] = q->channels[m];
    }
    if (count == 0)
        return;
    const channel_subject who = findings_name_channels(channels, count);
    findings_add(
        list, FAULT_NOISY, channels, count,
        "%s %s a poor fit to the source, with either sign; check the microphone and its position",
        who.name, who.verb);
}

static void name_misfits(fault_list *list, const inquiry *q, double tolerance_m)
{
    int channels[BC_MAX_MICS], count = 0;
    double worst_m = 0;
    for (int m = 0; m < q->n_mics; m++)
        if (!q->is_explained[m] &&
            fabs(find_misfit_m(q, m)) >
                fmax(outlier_deviations * q->wave.scatter_m, 2 * tolerance_m))
            channels[count++] = q->channels[m], worst_m = fmax(worst_m, fabs(find_misfit_m(q, m)));
    if (count == 0)
        return;
    const channel_subject who = findings_name_channels(channels, count);
    findings_add(list, FAULT_MISMATCH, channels, count,
                 "the sound does not fit the array on %s, by paths of up to %.0f mm; check those "
                 "positions, and the order of --channels",
                 who.name, 1e3 * worst_m);
}

static void doubt_swaps(fault_list *list, const inquiry *q, double least_m)
{
    int n_hidden = 0;
    for (int m = 0; m < q->n_mics; m++)
        for (int n = 0; n < m; n++)
            n_hidden += fabs(q->wave.paths_m[m] - q->wave.paths_m[n]) <= least_m;
    const double share = 2.0 * n_hidden / q->n_mics / (q->n_mics - 1);
    if (share > 0.2)
        notices_raise(&list->doubts, NOTICE_NOT_JUDGED,
                      "a swap could not be seen in %.0f %% of the pairs of channels, whose paths "
                      "differ by under %.1f mm: the sound is too diffuse, or comes from straight "
                      "ahead; hold one hissing source about a metre away and 30 degrees aside",
                      100 * share, 1e3 * least_m);
}

/* How far the measured paths lie from those of the best source, under one shift of the channels. */
typedef struct {
    int shift, n_mics;
    double scatter_m, rms_m;
} shift_fit;

/* Only the microphones whose channels have been heard, and have no other fault, take part. */
static shift_fit fit_shift(const inquiry *q, int shift)
{
    const evidence *heard = q->heard;
    int row_of_channel[BC_MAX_MICS] = {0}; /* from 1 */
    for (int m = 0; m < q->n_mics; m++)
        row_of_channel[q->channels[m]] = q->is_explained[m] ? 0 : m + 1;
    path_set paths = {.aperture_m = heard->aperture_m};
    for (int mic = 0; mic < heard->rig->array.n_mics; mic++) {
        const int row =
            row_of_channel[shift_channel(heard->rig, mic, heard->n_channels, shift)] - 1;
        if (row < 0)
            continue;
        memcpy(paths.positions_m[paths.n_mics], heard->rig->array.positions_m[mic],
               sizeof(double[3]));
        paths.paths_m[paths.n_mics++] = q->measured.paths_m[row];
    }
    if (paths.n_mics < LEAST_MICS_FOR_PATHS)
        return (shift_fit){shift, paths.n_mics, NAN, NAN};
    wavefront wave;
    wavefront_fit(&paths, &wave);
    double squares = 0;
    for (int m = 0; m < paths.n_mics; m++)
        squares += pow(paths.paths_m[m] - wave.paths_m[m], 2);
    return (shift_fit){shift, paths.n_mics, wave.scatter_m, sqrt(squares / paths.n_mics)};
}

/* By more than chance allows. A shift that merely drops a few bad channels lowers the root mean
 * square too, but not the scatter, in which they have no say. NaN is never better or worse. */
static bool fits_better(shift_fit one, shift_fit other)
{
    const double factor = 1 + 4 / sqrt(fmin(one.n_mics, other.n_mics) - 4);
    const double floor_m = least_swap_m / 20;
    return factor * (one.rms_m + floor_m) < other.rms_m &&
           (one.n_mics >= other.n_mics || factor * (one.scatter_m + floor_m) < other.scatter_m);
}

/* The levels' shift stands unless the paths speak against it. Else the paths may find one. */
static int find_shift(const inquiry *q, double tolerance_m)
{
    const evidence *heard = q->heard;
    const shift_fit as_given = fit_shift(q, 0);
    if (heard->level_shift != 0 && !fits_better(as_given, fit_shift(q, heard->level_shift)))
        return heard->level_shift;
    shift_fit best = as_given;
    for (int shift = -MAX_PATH_SHIFT; shift <= MAX_PATH_SHIFT; shift++) {
        if (shift == 0 || abs(shift) >= heard->n_channels)
            continue;
        const shift_fit fit = fit_shift(q, shift);
        if (fit.scatter_m <= tolerance_m && fits_better(fit, as_given) &&
            (best.shift == 0 || fit.rms_m < best.rms_m))
            best = fit;
    }
    return best.shift;
}

static void name_shift(fault_list *list, const evidence *heard, int shift)
{
    fault *found =
        findings_add(list, FAULT_SHIFTED, NULL, 0,
                     "the channels are shifted: each microphone seems to be on the channel %d %s "
                     "the one that is read, since %s",
                     abs(shift), shift > 0 ? "after" : "before",
                     shift == heard->level_shift ? "dead channels are read while live ones are not"
                                                 : "the sound fits the array much better so");
    shift_word_remedy(heard->rig, heard->n_channels, shift, found->remedy, REMEDY_SIZE);
}

static void judge_paths(fault_list *list, inquiry *q)
{
    const evidence *heard = q->heard;
    q->measured.n_mics = q->n_mics;
    q->measured.aperture_m = heard->aperture_m;
    for (int m = 0; m < q->n_mics; m++) {
        memcpy(q->measured.positions_m[m], heard->rig->array.positions_m[heard->mics[m]],
               sizeof(double[3]));
        q->measured.paths_m[m] = heard->speed_m_s * q->delays.arrivals[m].delay_s;
    }
    wavefront_fit(&q->measured, &q->wave);
    const double tolerance_m = fmax(sound_error_m, sound_error_share * heard->aperture_m) +
                               echo_rad * sqrt(fmax(1 - q->delays.likeness, 0)) * heard->speed_m_s /
                                   (2 * M_PI * q->delays.rms_hz);
    const bool has_enough = q->n_mics >= LEAST_MICS_FOR_PATHS;
    const double least_m = fmax(swap_deviations * q->wave.scatter_m, least_swap_m);
    int pairs[BC_MAX_MICS / 2 + 1][2];
    const int n_pairs =
        has_enough && q->wave.scatter_m <= tolerance_m ? find_swaps(q, least_m, pairs) : 0;
    const int shift = find_shift(q, tolerance_m);
    if (shift != 0) {
        name_shift(list, heard, shift);
        return;
    }
    if (q->wave.scatter_m > tolerance_m) {
        findings_add(
            list, FAULT_MISMATCH, NULL, 0,
            "the sound does not fit the array: its paths are %.1f mm from those of any one source, "
            "and %.1f mm would be usual; check --array, --unit and the order of --channels. "
            "Microphones on a solid body do this too, and so do channels that come a little late, "
            "from a second card",
            1e3 * q->wave.scatter_m, 1e3 * tolerance_m);
        return;
    }
    list->has_source = true;
    memcpy(list->direction, q->wave.direction, sizeof list->direction);
    name_unfit(list, q);
    name_inverted(list, q);
    name_swapped(list, q, pairs, n_pairs);
    if (!has_enough) {
        notices_raise(
            &list->doubts, NOTICE_NOT_JUDGED,
            "%d microphones are too few to tell swapped or shifted channels from another direction",
            q->n_mics);
        return;
    }
    name_misfits(list, q, tolerance_m);
    doubt_swaps(list, q, least_m);
}

/* Waves much longer than the array tell nothing, and are often the loudest. Millimetres taken for
 * metres are refused earlier, so the delays are sought only a little beyond the array's own. */
static bool measure(inquiry *q, bc_error *error)
{
    const evidence *heard = q->heard;
    cross_spectra spectra = heard->spectra;
    const size_t n_mics = q->n_mics = spectra.n_mics;
    const int n_low = (int)fmin(
        fmax(heard->speed_m_s / heard->aperture_m / 4 - spectra.first_hz, 0) / spectra.bin_hz,
        spectra.n_bins / 4.0);
    spectra.matrices += n_low * n_mics * n_mics, spectra.n_bins -= n_low,
        spectra.first_hz += n_low * spectra.bin_hz;
    for (size_t m = 0; m < n_mics; m++) {
        q->channels[m] = heard->rig->channels[heard->mics[m]];
        for (size_t k = 0; k < (size_t)spectra.n_bins; k++)
            q->powers[m] += crealf(spectra.matrices[(k * n_mics + m) * n_mics + m]);
    }
    return delays_measure(&spectra, 1.5 * heard->aperture_m / heard->speed_m_s, &q->delays, error);
}

bool findings_seek_wiring(fault_list *list, const evidence *heard, bc_error *error)
{
    inquiry *q = calloc(1, sizeof *q);
    if (!q)
        return FAIL_MEMORY(error);
    q->heard = heard;
    const bool is_measured = measure(q, error);
    if (!(q->delays.clarity >= least_clarity))
        notices_raise(&list->doubts, NOTICE_NOT_JUDGED,
                      "the sound is too weak or too diffuse to judge the wiring (its clarity is "
                      "%.0f, and %.0f is needed); record a few seconds of one hissing source, "
                      "about a metre away and 30 degrees aside",
                      q->delays.clarity, least_clarity);
    else if (q->delays.spread_hz < least_spread * q->delays.rms_hz)
        notices_raise(
            &list->doubts, NOTICE_NOT_JUDGED,
            "the sound, near %.0f Hz, is too narrow in pitch to judge the wiring; record a few "
            "seconds of one hissing source, about a metre away and 30 degrees aside",
            q->delays.rms_hz);
    else
        list->is_judged = true;
    if (list->is_judged) {
        name_unlike(list, q, FAULT_DEAD);
        name_unlike(list, q, FAULT_NOISY);
        judge_paths(list, q);
    } else if (heard->level_shift != 0) {
        name_shift(list, heard, heard->level_shift);
    }
    free(q);
    return is_measured;
}
