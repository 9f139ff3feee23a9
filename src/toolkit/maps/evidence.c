#include "src/toolkit/maps/evidence.h"

#include "src/common/tone.h"

/* Overlapping Hann blocks are nearly independent. */
static const double looks_a_block = 0.94;
/* Of one microphone's spectrum: below this, the matrices are not worth fetching. */
static const double least_prominence = 8;

bool evidence_gather(const imaging *job, evidence *heard, bc_error *error)
{
    const bc_info *info = &job->map.info;
    const rig *r = &job->microphones;
    const bc_config *config = &job->map.config;
    float complex *matrices =
        allocate(sizeof *matrices * info->n_bins * info->n_mics * info->n_mics, error);
    const double n_looks =
        looks_a_block * (double)info->n_blocks * fmin(2 * (1 - config->overlap), 1);
    *heard = (evidence){
        .rig = &r->mics,
        .n_channels = r->n_channels,
        .level_shift = job->channels.shift,
        .aperture_m = info->aperture_m,
        .speed_m_s = config->speed_m_s,
        .distance_m = info->distance_m,
        .spectra = {info->n_mics, info->n_bins, info->frequencies_hz[0], info->bin_hz,
                    fmax(n_looks, 1), matrices},
    };
    for (int m = 0, count = 0; m < r->mics.array.n_mics; m++)
        if (r->gains[m] != 0)
            heard->mics[count++] = m;
    return matrices && bc_imager_csm(job->map.imager, info->n_bins, (float *)matrices, error);
}

typedef struct {
    double spectrum[BC_MAX_BINS];
    evidence heard;
    fault_list found;
} pickup_search;

static bool seek_pickup(imaging *job, pickup_search *search, bc_error *error)
{
    const bc_info *info = &job->map.info;
    const float *spectra = bc_imager_spectrum(job->map.imager, error);
    if (!spectra)
        return false;
    bool has_tone = false;
    for (int bin = 0; bin < info->n_bins; bin++)
        search->spectrum[bin] = spectra[info->first_bin + bin];
    for (int bin = 0; bin < info->n_bins && !has_tone; bin++)
        has_tone = tone_prominence(search->spectrum, info->n_bins, bin) > least_prominence;
    if (!has_tone)
        return true;
    if (!evidence_gather(job, &search->heard, error) ||
        !findings_seek_pickup(&search->found, &search->heard, error))
        return false;
    if (search->found.n_faults > 0) {
        const bc_notice pickup = findings_view(&search->found.faults[0]);
        notices_insert(&job->map.notices, 0, pickup);
    }
    return true;
}

bool evidence_check_pickup(imaging *job, bc_error *error)
{
    const bc_info *info = &job->map.info;
    if (job->map.peak_power == 0 || info->n_bins * pow(info->n_mics, 2) > EVIDENCE_MAX_ENTRIES)
        return true;
    pickup_search *search = allocate(sizeof *search, error);
    if (!search)
        return false;
    const bool is_done = seek_pickup(job, search, error);
    free(search->heard.spectra.matrices);
    free(search);
    return is_done;
}
