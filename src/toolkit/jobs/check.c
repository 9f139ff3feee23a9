/* check: is this set-up sound? docs/checking.md says what is looked for, and how. */
#include "src/common/aperture.h"
#include "src/common/sample.h"
#include "src/toolkit/maps/average.h"
#include "src/toolkit/maps/evidence.h"
#include "src/toolkit/maps/report.h"

#include <string.h>

static const double card_duration_s = 3, block_s = 0.02, delays_a_block = 8, odd_gain_db = 9;
/* The loudest stretch of the sound is kept, to find late channels in. */
static const double excerpt_s = 2, max_excerpt_samples = 1 << 24;

typedef struct {
    float *samples; /* [max_frames][n_channels] */
    int n_frames;
    double energy; /* of the steps between samples, which leaves offsets out */
} stretch;

typedef struct {
    average whole;
    fault_list list;
    stretch loudest, filling;
    int max_frames;
    notice_list notices; /* for JSON */
    bc_notice faults[MAX_FAULTS];
    const bc_notice *fault_items[MAX_FAULTS + 1];
    char summary[PATH_MAX + CAPTION_SIZE];
    bc_check result;
} check_job;

/* All that the microphones hear, in blocks that are long against the array's delays. The lowest two
 * bins are left out, and a very large array gets a lower band. */
static void widen_band(imaging *job)
{
    const bc_info *array = &job->map.info;
    const double rate_hz = job->map.config.rate_hz;
    const double least_block =
        rate_hz * fmax(block_s, delays_a_block * array->aperture_m / job->map.config.speed_m_s);
    const int block = (int)fmin(fmax(exp2(ceil(log2(least_block))), 256), BC_MAX_BLOCK);
    const double top_hz =
        rate_hz * fmin(0.45, EVIDENCE_MAX_ENTRIES / pow(array->n_mics, 2) / block);
    job->set->config.block = block;
    job->set->band = (band_choice){BAND_RANGE, {1.5 * rate_hz / block, top_hz}};
}

static void add_screened(fault_list *list, const screening *channels, finding_kind kind)
{
    static const fault_kind kinds[N_FINDINGS] = {FAULT_DEAD, FAULT_NOISY, FAULT_CLIPPED,
                                                 FAULT_NOISY, FAULT_COPIED};
    const finding *found = &channels->findings[kind];
    if (found->code)
        findings_add(list, kinds[kind], found->sure, found->n_sure, "%s", found->text);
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
            for (int i = 0; f->kind <= LAST_EXCLUDED_FAULT && i < f->n_channels; i++)
                must_go[m] |= f->channels[i] == mics->channels[m];
    char all[REMEDY_SIZE - sizeof "--exclude"];
    const int count = findings_list_exclusions(mics, must_go, all, sizeof all);
    for (fault *f = list->faults; f < list->faults + list->n_faults; f++)
        if (f->kind <= LAST_EXCLUDED_FAULT && f->n_channels > 0 && 2 * count <= mics->array.n_mics)
            snprintf(f->remedy, REMEDY_SIZE, "--exclude %s", all);
}

static bool has_fault(const fault_list *list, fault_kind kind)
{
    for (int i = 0; i < list->n_faults; i++)
        if (list->faults[i].kind == kind)
            return true;
    return false;
}

/* Copies are judged at the source that was found, if one was. */
static void add_copies(fault_list *list, imaging *job)
{
    double source_m[3];
    aperture_find_middle(job->map.config.positions_m, job->map.config.n_mics, source_m);
    for (int axis = 0; axis < 3; axis++)
        source_m[axis] += list->direction[axis] * job->map.info.distance_m;
    screening_judge_copies(&job->channels, list->has_source ? source_m : NULL);
    add_screened(list, &job->channels, FINDING_COPIED);
}

static bool proceed(const check_job *self, bc_error *error)
{
    return session_proceed(self->whole.job.session, "checking", NAN, 0, error);
}

/* Late channels spoil every delay, and so hide whatever else is wrong with the wiring. */
static bool seek_faults(check_job *self, const evidence *heard, bc_error *error)
{
    imaging *job = &self->whole.job;
    fault_list *list = &self->list;
    const excerpt loudest = {self->loudest.samples, self->loudest.n_frames,
                             job->map.config.rate_hz};
    for (finding_kind kind = 0; kind < N_OWN_FINDINGS; kind++)
        add_screened(list, &job->channels, kind);
    doubt_gains(list, &job->channels);
    if (!findings_seek_pickup(list, heard, error) || !proceed(self, error) ||
        !findings_seek_lateness(list, heard, &loudest, error) || !proceed(self, error))
        return false;
    if (!has_fault(list, FAULT_LATE) && !findings_seek_wiring(list, heard, error))
        return false;
    add_copies(list, job);
    if (!list->has_source || has_fault(list, FAULT_COPIED))
        return true;
    if (IS_GIVEN(job->set, aim_m))
        findings_seek_orientation(list, heard, job->set->aim_m);
    else
        notices_raise(&list->doubts, NOTICE_NO_AIM,
                      "a mirrored or turned array sounds just as right; --aim X,Y,Z says "
                      "where the source is, and finds that too");
    return true;
}

/* With shifted channels, those that seem bad may belong to no microphone. The next check tells. */
static void drop_exclusions(fault_list *list)
{
    int count = 0;
    for (int i = 0; i < list->n_faults; i++)
        if (list->faults[i].kind > LAST_EXCLUDED_FAULT)
            list->faults[count++] = list->faults[i];
    list->n_faults = count;
}

static bool examine(check_job *self, bc_error *error)
{
    evidence heard;
    const bool is_examined =
        evidence_gather(&self->whole.job, &heard, error) && seek_faults(self, &heard, error);
    free(heard.spectra.matrices);
    if (has_fault(&self->list, FAULT_SHIFTED))
        drop_exclusions(&self->list);
    word_exclusions(&self->list, heard.rig);
    return is_examined;
}

static void end_stretch(check_job *self)
{
    stretch *last = &self->filling;
    const size_t n_channels = self->whole.job.map.config.n_channels;
    for (size_t i = n_channels; i < last->n_frames * n_channels; i++) {
        const double step = last->samples[i] - last->samples[i - n_channels];
        last->energy += fabs(step) <= MAX_SAMPLE ? step * step : 0;
    }
    if (last->energy > self->loudest.energy || self->loudest.n_frames == 0) {
        const stretch quieter = self->loudest;
        self->loudest = *last;
        *last = quieter;
    }
    *last = (stretch){last->samples};
}

static void keep_loudest(void *context, const player_piece *piece)
{
    check_job *self = context;
    stretch *last = &self->filling;
    const size_t n_channels = self->whole.job.map.config.n_channels;
    for (int64_t frame = 0; frame < piece->n_frames; frame++) {
        memcpy(last->samples + last->n_frames++ * n_channels, piece->samples + frame * n_channels,
               n_channels * sizeof(float));
        if (last->n_frames == self->max_frames)
            end_stretch(self);
    }
}

static bool prepare_excerpt(check_job *self, bc_error *error)
{
    imaging *job = &self->whole.job;
    const bc_config *config = &job->map.config;
    self->max_frames =
        (int)ceil(fmin(excerpt_s * config->rate_hz, max_excerpt_samples / config->n_channels));
    const size_t size = sizeof(float) * self->max_frames * config->n_channels;
    self->loudest.samples = allocate(size, error);
    self->filling.samples = allocate(size, error);
    job->tap = keep_loudest;
    job->tap_context = self;
    return self->loudest.samples && self->filling.samples;
}

/* The faults that `map` names too are among the notices, under the same codes. */
static void publish(check_job *self)
{
    const imaging *job = &self->whole.job;
    const fault_list *list = &self->list;
    for (int i = 0; i < list->doubts.count; i++)
        notices_insert(&self->notices, i, *list->doubts.items[i]);
    for (int i = 0; i < list->n_faults; i++) {
        self->faults[i] = findings_view(&list->faults[i]);
        self->fault_items[i] = &self->faults[i];
        if (list->faults[i].kind == FAULT_COPIED || list->faults[i].kind == FAULT_PICKUP)
            notices_insert(&self->notices, self->notices.count, self->faults[i]);
    }
    snprintf(self->summary, sizeof self->summary, "%s: %d microphones over %.3g m, %s", job->name,
             job->map.info.n_mics, job->map.info.aperture_m, self->whole.period);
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
    if (!imaging_start(job, error) || !prepare_excerpt(self, error) ||
        !average_hear(&self->whole, error) || !imaging_screen(job, error) ||
        !proceed(self, error) || !bc_imager_update(job->map.imager, NULL, error))
        return false;
    bc_imager_info(job->map.imager, &job->map.info);
    rig_tell(&job->microphones, job->input, session);
    session_tell(session, &self->whole.of_loss);
    end_stretch(self);
    if (!examine(self, error))
        return false;
    publish(self);
    return true;
}

static void end(void *state)
{
    check_job *self = state;
    free(self->loudest.samples);
    free(self->filling.samples);
    average_close(&self->whole);
}

static bool write_json(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format;
    const check_job *self = state;
    const bc_check *result = &self->result;
    json_t *faults = json_array();
    for (int i = 0; result->faults[i]; i++) {
        const bc_notice *f = result->faults[i];
        json_add(&faults, json_pack("{ss so ss ss?}", "kind", f->code, "channels",
                                    report_channels(f->channels, f->n_channels), "message", f->text,
                                    "remedy", *f->remedy ? f->remedy : NULL));
    }
    json_t *whole = json_pack("{so sb}", "faults", faults, "judged", result->is_judged);
    report_put_notices(&whole, self->notices.items);
    return report_write(whole, file, error);
}

const bc_check *bc_session_check(bc_session *session, bc_error *error)
{
    static const job_kind kind = {CHECK_SETUP, sizeof(check_job),  run,
                                  .end = end,  .formats = ".json", .write = write_json};
    const check_job *self = session_run(session, &kind, error);
    return self ? &self->result : NULL;
}
