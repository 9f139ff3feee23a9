/* beamcam check: is this set-up sound? docs/checking.md says what is looked for, and how. */
#include "src/cli/average.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/toolkit/checks/findings.h"

#include <stdlib.h>

static const double card_duration_s = 3, block_s = 0.02, delays_a_block = 8, odd_gain_db = 9;
enum { MAX_ENTRIES = 1 << 25 }; /* of all the matrices; a very large array gets a lower band */

/* All that the microphones hear, in blocks that are long against the array's delays. The lowest two
 * bins hold the offset. */
static bool widen_band(imaging *job, bc_error *error)
{
    bc_config *wanted = &job->opts->config;
    const double rate_hz = job->config.rate_hz;
    const double least_block =
        rate_hz * fmax(block_s, delays_a_block * job->info.aperture_m / wanted->speed_m_s);
    job->config.block = wanted->block =
        (int)fmin(fmax(exp2(ceil(log2(least_block))), 256), BC_MAX_BLOCK);
    wanted->band = BC_BAND_RANGE;
    wanted->band_hz[0] = 1.5 * rate_hz / wanted->block;
    wanted->band_hz[1] =
        rate_hz * fmin(0.45, MAX_ENTRIES / pow(job->info.n_mics, 2) / wanted->block);
    return imaging_reconfigure(job, error);
}

static void add_screened(fault_list *list, const screening *channels)
{
    static const fault_kind kinds[N_FINDINGS] = {FAULT_DEAD, FAULT_NOISY, FAULT_CLIPPED,
                                                 FAULT_NOISY};
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++) {
        const finding *found = &channels->findings[kind];
        if (*found->text)
            findings_add(list, kinds[kind], found->sure, found->n_sure, "%s", found->text);
    }
}

/* Short of dead or noisy, a wrong gain leaves the delays right and the levels wrong. */
static void doubt_gains(fault_list *list, const screening *channels)
{
    const take_rig *mics = &channels->microphones->mics;
    int found[BC_MAX_MICS], count = 0;
    double worst_db = 0;
    for (int m = 0; m < mics->array.n_mics; m++) {
        const channel_health *verdict = &channels->verdicts[m];
        if (verdict->state == CHANNEL_GOOD && verdict->n_bad == 0 &&
            fabs(verdict->against_db) > odd_gain_db) {
            found[count++] = mics->channels[m];
            worst_db = fabs(verdict->against_db) > fabs(worst_db) ? verdict->against_db : worst_db;
        }
    }
    if (count == 0)
        return;
    const channel_subject who = findings_name_channels(found, count);
    findings_doubt(list,
                   "the gain of %s, up to %+.0f dB from the median: unless a source is that "
                   "close or shaded, the map's levels are wrong; give --calibration or --exclude",
                   who.name, worst_db);
}

static void word_exclusions(fault_list *list, const take_rig *mics)
{
    bool must_go[BC_MAX_MICS] = {false};
    for (int m = 0; m < mics->array.n_mics; m++)
        for (const fault *f = list->faults; f < list->faults + list->n_faults; f++)
            for (int i = 0; f->kind <= FAULT_CLIPPED && i < f->n_channels; i++)
                must_go[m] |= f->channels[i] == mics->channels[m];
    char all[REMEDY_SIZE - sizeof "--exclude"];
    const int count = findings_list_exclusions(mics, must_go, all, sizeof all);
    for (fault *f = list->faults; f < list->faults + list->n_faults; f++)
        if (f->kind <= FAULT_CLIPPED && f->n_channels > 0 && 2 * count < mics->array.n_mics)
            snprintf(f->remedy, REMEDY_SIZE, "--exclude %s", all);
}

static bool examine(imaging *job, fault_list *list, bc_error *error)
{
    const bc_info *info = &job->info;
    const rig *r = &job->microphones;
    float complex *matrices = malloc(sizeof *matrices * info->n_bins * info->n_mics * info->n_mics);
    /* Overlapping Hann blocks are nearly independent. */
    evidence heard = {&r->mics,
                      {0},
                      info->aperture_m,
                      job->config.speed_m_s,
                      {info->n_mics, info->n_bins, info->frequencies_hz[0], info->bin_hz,
                       fmax(0.94 * (double)info->n_blocks, 1), matrices}};
    for (int m = 0, count = 0; m < r->mics.array.n_mics; m++)
        if (r->gains[m] != 0)
            heard.mics[count++] = m;
    add_screened(list, &job->channels);
    doubt_gains(list, &job->channels);
    bool is_examined = matrices ? bc_imager_csm(job->imager, info->n_bins, (float *)matrices, error)
                                : FAIL_MEMORY(error);
    if (is_examined) {
        findings_seek_pickup(list, &heard);
        is_examined = findings_seek_wiring(list, &heard, error);
    }
    free(matrices);
    if (list->has_source && options_has(job->opts, "aim"))
        findings_seek_orientation(list, &heard, job->opts->aim_m);
    else if (list->has_source)
        findings_doubt(list, "a mirrored or turned array sounds just as right; --aim X,Y,Z says "
                             "where the source is, and finds that too");
    word_exclusions(list, &r->mics);
    return is_examined;
}

static json_t *describe(const fault_list *list)
{
    json_t *faults = json_array(), *doubts = json_array();
    for (const fault *f = list->faults; f < list->faults + list->n_faults; f++) {
        char kind[TEXT_CHOICE_SIZE];
        json_t *channels = json_array();
        for (int i = 0; i < f->n_channels; i++)
            json_array_append_new(channels, json_integer(f->channels[i] + 1));
        json_array_append_new(faults, json_pack("{ss so ss ss?}", "kind",
                                                text_choice(FAULT_NAMES, f->kind, kind), "channels",
                                                channels, "message", f->message, "remedy",
                                                *f->remedy ? f->remedy : NULL));
    }
    for (int i = 0; i < list->n_doubts; i++)
        json_array_append_new(doubts, json_string(list->doubts[i]));
    return json_pack("{so sb so}", "faults", faults, "judged", list->is_judged, "warnings", doubts);
}

static void print(const fault_list *list, const imaging *job, const char *period)
{
    printf("%s: %d microphones over %.3g m, %s\n", job->name, job->config.n_mics,
           job->info.aperture_m, period);
    for (const fault *f = list->faults; f < list->faults + list->n_faults; f++) {
        printf("fault: %s\n", f->message);
        if (*f->remedy)
            printf("       mend it with %s\n", f->remedy);
    }
    for (int i = 0; i < list->n_doubts; i++)
        printf("not judged: %s\n", list->doubts[i]);
    if (list->n_faults == 0 && list->is_judged)
        puts(list->n_doubts ? "no fault in what could be judged" : "no fault");
}

static bool check(imaging *job, fault_list *list, bc_error *error)
{
    average whole;
    if (!widen_band(job, error) || !average_hear(job, &whole, error) ||
        !imaging_screen(job, error) || !bc_imager_update(job->imager, NULL, error))
        return false;
    bc_imager_info(job->imager, &job->info);
    report_rig(&job->microphones, job->input);
    report_warning(whole.of_loss);
    if (!examine(job, list, error) ||
        (job->opts->is_json && !report_print_json(describe(list), error)))
        return false;
    if (!job->opts->is_json)
        print(list, job, whole.period);
    job->opts->has_found_fault = list->n_faults > 0;
    return list->n_faults > 0 || list->is_judged ||
           FAIL(error, BC_ERROR_INPUT, "the set-up has not passed: %s", list->doubts[0]);
}

bool command_check(options *opts, bc_error *error)
{
    if (opts->n_inputs == 1 && sound_is_card(opts->inputs[0]) && isinf(opts->duration_s))
        opts->duration_s = card_duration_s;
    opts->config.width = opts->config.height = 1;
    opts->config.block = 256;
    fault_list *list = calloc(1, sizeof *list);
    imaging *job = list || FAIL_MEMORY(error) ? imaging_create(opts, error) : NULL;
    const bool is_done = job && check(job, list, error);
    imaging_destroy(job);
    free(list);
    return is_done;
}
