/* check: is this set-up sound? docs/checking.md says what is looked for, and how. */
#include "src/toolkit/maps/average.h"
#include "src/toolkit/maps/report.h"

static const double card_duration_s = 3, block_s = 0.02, delays_a_block = 8, odd_gain_db = 9;
enum { MAX_ENTRIES = 1 << 25 }; /* of all the matrices; a very large array gets a lower band */

typedef struct {
    average whole;
    fault_list list;
    bc_notice faults[MAX_FAULTS];
    const bc_notice *fault_items[MAX_FAULTS + 1];
    char summary[PATH_MAX + CAPTION_SIZE];
    bc_check result;
} check_job;

/* All that the microphones hear, in blocks that are long against the array's delays. The lowest two
 * bins hold the offset. */
static void widen_band(imaging *job)
{
    const bc_info *array = &job->map.info;
    const double rate_hz = job->map.config.rate_hz;
    const double least_block =
        rate_hz * fmax(block_s, delays_a_block * array->aperture_m / job->map.config.speed_m_s);
    const int block = (int)fmin(fmax(exp2(ceil(log2(least_block))), 256), BC_MAX_BLOCK);
    const double top_hz = rate_hz * fmin(0.45, MAX_ENTRIES / pow(array->n_mics, 2) / block);
    job->set->config.block = block;
    job->set->band = (band_choice){BAND_RANGE, {1.5 * rate_hz / block, top_hz}};
}

static void add_screened(fault_list *list, const screening *channels)
{
    static const fault_kind kinds[N_FINDINGS] = {FAULT_DEAD, FAULT_NOISY, FAULT_CLIPPED,
                                                 FAULT_NOISY};
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++) {
        const finding *found = &channels->findings[kind];
        if (found->code)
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
    notices_raise(&list->doubts, NOTICE_ODD_GAIN,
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
    const bc_info *info = &job->map.info;
    const rig *r = &job->microphones;
    float complex *matrices =
        allocate(sizeof *matrices * info->n_bins * info->n_mics * info->n_mics, error);
    /* Overlapping Hann blocks are nearly independent. */
    evidence heard = {&r->mics,
                      {0},
                      info->aperture_m,
                      job->map.config.speed_m_s,
                      {info->n_mics, info->n_bins, info->frequencies_hz[0], info->bin_hz,
                       fmax(0.94 * (double)info->n_blocks, 1), matrices}};
    for (int m = 0, count = 0; m < r->mics.array.n_mics; m++)
        if (r->gains[m] != 0)
            heard.mics[count++] = m;
    add_screened(list, &job->channels);
    doubt_gains(list, &job->channels);
    bool is_examined =
        matrices && bc_imager_csm(job->map.imager, info->n_bins, (float *)matrices, error);
    if (is_examined) {
        findings_seek_pickup(list, &heard);
        is_examined = findings_seek_wiring(list, &heard, error);
    }
    free(matrices);
    if (list->has_source && IS_GIVEN(job->set, aim_m))
        findings_seek_orientation(list, &heard, job->set->aim_m);
    else if (list->has_source)
        notices_raise(&list->doubts, NOTICE_NO_AIM,
                      "a mirrored or turned array sounds just as right; --aim X,Y,Z says "
                      "where the source is, and finds that too");
    word_exclusions(list, &r->mics);
    return is_examined;
}

static void publish(check_job *self)
{
    static const char *const kinds[] = {"dead",   "noisy",    "clipped",  "inverted", "swapped",
                                        "pickup", "mismatch", "mirrored", "rotated"};
    const imaging *job = &self->whole.job;
    const fault_list *list = &self->list;
    for (int i = 0; i < list->n_faults; i++) {
        const fault *f = &list->faults[i];
        self->faults[i] = (bc_notice){sizeof(bc_notice), kinds[f->kind], f->message,
                                      f->remedy,         f->channels,    f->n_channels};
        self->fault_items[i] = &self->faults[i];
    }
    snprintf(self->summary, sizeof self->summary, "%s: %d microphones over %.3g m, %s", job->name,
             job->map.config.n_mics, job->map.info.aperture_m, self->whole.period);
    self->result = (bc_check){sizeof self->result, self->summary, self->fault_items,
                              list->doubts.items, list->is_judged};
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    check_job *self = state;
    imaging *job = &self->whole.job;
    settings *set = &session->used;
    if (set->n_inputs == 1 && sound_is_card(set->inputs[0]) && isinf(set->duration_s))
        set->duration_s = card_duration_s;
    /* Only the matrices are wanted, and no map. */
    set->size[0] = set->size[1] = 1;
    set->config.block = 256;
    if (!imaging_open(job, session, error))
        return false;
    widen_band(job);
    if (!imaging_start(job, error) || !average_hear(&self->whole, error) ||
        !imaging_screen(job, error) || !bc_imager_update(job->map.imager, NULL, error))
        return false;
    bc_imager_info(job->map.imager, &job->map.info);
    rig_tell(&job->microphones, job->input, session);
    session_tell(session, &self->whole.of_loss);
    if (!examine(job, &self->list, error))
        return false;
    publish(self);
    return true;
}

static void end(void *state)
{
    average_close(state);
}

static bool write_json(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format;
    const bc_check *result = &((check_job *)state)->result;
    json_t *faults = json_array();
    for (int i = 0; result->faults[i]; i++) {
        const bc_notice *f = result->faults[i];
        json_add(&faults, json_pack("{ss so ss ss?}", "kind", f->code, "channels",
                                    report_channels(f->channels, f->n_channels), "message", f->text,
                                    "remedy", *f->remedy ? f->remedy : NULL));
    }
    json_t *whole = json_pack("{so sb}", "faults", faults, "judged", result->is_judged);
    report_put_notices(&whole, result->doubts);
    return report_write(whole, file, error);
}

const bc_check *bc_session_check(bc_session *session, bc_error *error)
{
    static const job_kind kind = {CHECK_SETUP, sizeof(check_job),  run,
                                  .end = end,  .formats = ".json", .write = write_json};
    const check_job *self = session_run(session, &kind, error);
    return self ? &self->result : NULL;
}
