/* imager: a moving map of the samples that the library's caller pushes.
 *
 * The rig is joined to a count of channels, and the screening to a type of sample. So the job
 * starts on silence that fits the array, and starts again if the first samples are otherwise. */
#include "display/draw/figure.h"
#include "src/io/export/export.h"
#include "src/toolkit/maps/finding.h"
#include "src/toolkit/maps/report.h"
#include "src/toolkit/maps/scenery.h"

typedef struct {
    bc_session *session;
    rig loaded; /* not yet joined to channels */
    imaging *job;
    scenery behind;
    identities sources;
    int64_t n_heard, n_mapped; /* frames; and those at the last update */
    bool has_map;              /* of the settings as they are now */
    char period[64];
    finding_spectrum spectrum; /* it outlives the imager */
    float samples[SOUND_CHUNK_SAMPLES];
} pushed_job;

static void destroy(imaging *job)
{
    if (job)
        imaging_close(job);
    free(job);
}

/* After a failure, all is as it was. */
static bool start(pushed_job *self, const number_view *first, bc_error *error)
{
    settings *set = &self->session->used;
    set->n_inputs = 1;
    set->inputs[0] = SAMPLES_NAME;
    set->buffer = (sound_spec){.rate_hz = set->rate_hz, .samples = *first};
    imaging *job = allocate(sizeof *job, error);
    if (!job)
        return false;
    job->microphones = self->loaded;
    if (!imaging_open(job, self->session, error) || !imaging_start(job, error)) {
        destroy(job);
        return false;
    }
    if (self->job) {
        job->map.model = self->job->map.model;
        self->job->map.model = NULL;
    }
    job->map.is_see_through = self->behind.over != NULL;
    destroy(self->job);
    self->job = job;
    self->has_map = false;
    return true;
}

/* A calibration has a factor for each channel. Without one, a device's array may come with all the
 * device's channels, or with its microphones alone. */
static bool start_on_silence(pushed_job *self, bc_error *error)
{
    static const float silence = 0;
    const take_rig *mics = &self->loaded.mics;
    const int n_channels =
        mics->cal.n_channels > 0 ? mics->cal.n_channels : rig_count_channels(&self->loaded);
    number_view like = {&silence, NUMBER_FLOAT32, 2, {1, n_channels}};
    if (start(self, &like, error))
        return true;
    like.sizes[1] = mics->array.n_mics;
    return error->status == BC_ERROR_SETTING && n_channels == mics->array.n_channels &&
           start(self, &like, &(bc_error){0});
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    pushed_job *self = state;
    self->session = session;
    if (!IS_GIVEN(&session->used, rate_hz))
        return FAIL(error, BC_ERROR_SETTING, "imager needs the rate of its samples; give --rate");
    if (!rig_read_files(&self->loaded, &session->used, error) || !start_on_silence(self, error) ||
        !mapping_read_outline(&self->job->map, &session->used, error) ||
        !scenery_open(&self->behind, self->job, 0, DEFAULT_FPS, error))
        return false;
    scenery_stop(&self->behind);
    return true;
}

static void end(void *state)
{
    pushed_job *self = state;
    scenery_close(&self->behind);
    destroy(self->job);
}

static bool check_map(const pushed_job *self, bc_error *error)
{
    return self->has_map ||
           FAIL(error, BC_ERROR_SETTING, "there is no map with these settings yet; update first");
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    pushed_job *self = state;
    imaging *job = self->job;
    if (!check_map(self, error))
        return false;
    picture content = mapping_describe(&job->map, job->set, job->title, self->period);
    scenery_lay_under(&self->behind, job->set, &content);
    imaging_describe(job, description);
    return figure_draw(sheet, &content, error);
}

/* Once more sound has come, the map's spectrum can no longer be measured. */
static bool measure_spectrum(pushed_job *self, bc_error *error)
{
    return !self->job->map.imager || self->n_heard != self->n_mapped ||
           finding_measure(&self->spectrum, self->job, error);
}

static bool describe_finding(void *state, char **text, bc_error *error)
{
    pushed_job *self = state;
    imaging *job = self->job;
    if (!measure_spectrum(self, error))
        return false;
    const picture content = mapping_describe(&job->map, job->set, job->title, self->period);
    const finding_facts facts = {&content, &self->spectrum, job->map.result.time_s, NAN, true};
    *text = finding_write(job, &facts, error);
    return *text != NULL;
}

static const float *find_power(void *state, bc_error *error)
{
    const pushed_job *self = state;
    return check_map(self, error) ? imaging_power(self->job, error) : NULL;
}

static bool write_data(void *state, const char *format, FILE *file, bc_error *error)
{
    const mapping *map = &((pushed_job *)state)->job->map;
    const map_stack stack = {&map->info, 1, find_power(state, error), &map->unit};
    if (!stack.maps)
        return false;
    if (has_extension(format, ".json"))
        return report_write(report_map(map, false), file, error);
    export_npy(file, &stack);
    return true;
}

static bool follow(void *state, const settings *next, following how, bc_error *error)
{
    pushed_job *self = state;
    if (!imaging_follow(self->job, next, how, error))
        return false;
    self->has_map = false;
    return true;
}

static const job_kind kind = {IMAGER,
                              sizeof(pushed_job),
                              run,
                              .end = end,
                              .formats = PICTURE_FORMATS "|.npy|.json",
                              .draw = draw,
                              .describe = describe_finding,
                              .write = write_data,
                              .power = find_power,
                              .follow = follow};

bool bc_session_imager(bc_session *session, bc_error *error)
{
    return session_run(session, &kind, error) != NULL;
}

static pushed_job *find_running(const bc_session *session, bc_error *error)
{
    pushed_job *self = session_find_job(session, &kind, error);
    if (!self || !session->has_job_ended)
        return self;
    error_set(error, BC_ERROR_SETTING, "the imager has finished; start a new one");
    return NULL;
}

static bool fit(pushed_job *self, const number_view *view, const sound_facts *facts,
                bc_error *error)
{
    const sound_facts *before = sound_describe(self->job->input);
    const bool looks_transposed =
        facts->n_frames == before->n_channels && facts->n_channels > facts->n_frames;
    if (self->n_heard == 0 && looks_transposed)
        return FAIL(error, BC_ERROR_SETTING,
                    "the first samples are %d frames of %d channels, and the array needs %d "
                    "channels; are they transposed? If not, begin with another count of frames",
                    (int)facts->n_frames, facts->n_channels, before->n_channels);
    if (self->n_heard == 0 &&
        (facts->n_channels != before->n_channels || facts->kind != before->kind))
        return start(self, view, error);
    return facts->n_channels == before->n_channels ||
           FAIL(error, BC_ERROR_SETTING,
                "these samples have %d channels, and those before had %d; give (frames, channels)",
                facts->n_channels, before->n_channels);
}

static bool hear(pushed_job *self, const sound *block, bc_error *error)
{
    const sound_facts *facts = sound_describe(block);
    const int64_t most = imaging_limit_piece(self->job, SOUND_CHUNK_SAMPLES / facts->n_channels);
    for (int64_t first = 0; first < facts->n_frames; first += most) {
        const int64_t count = facts->n_frames - first < most ? facts->n_frames - first : most;
        if (!session_proceed(self->session, "reading", (double)first / (double)facts->n_frames,
                             (double)self->n_heard / facts->rate_hz, error) ||
            !sound_read_at(block, first, count, self->samples, error))
            return false;
        health_hear(self->job->channels.samples, self->n_heard, self->samples, count);
        imaging_push(self->job, self->samples, count);
        self->n_heard += count;
        /* Screening may replace the imager's map. */
        self->has_map &= !self->job->talk;
        if (self->job->talk && !imaging_screen(self->job, error))
            return false;
    }
    return true;
}

bool bc_session_push(bc_session *session, const bc_numbers *samples, bc_error *error)
{
    SESSION_ENTER(session);
    pushed_job *self = find_running(session, error);
    sound_spec spec = {session->used.inputs, 1, .duration_s = INFINITY,
                       .rate_hz = session->used.rate_hz};
    if (!self || !session_view_samples(samples, &spec.samples, error))
        return false;
    sound *block = sound_open(&spec, error);
    const bool is_heard =
        block && fit(self, &spec.samples, sound_describe(block), error) && hear(self, block, error);
    sound_close(block);
    return is_heard;
}

const bc_map *bc_session_update(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    pushed_job *self = find_running(session, error);
    if (!self)
        return NULL;
    mapping *map = &self->job->map;
    self->has_map = imaging_update(self->job, error);
    if (!self->has_map)
        return NULL;
    const double time_s = (double)(self->n_heard - map->info.n_frames_after) / map->config.rate_hz;
    snprintf(self->period, sizeof self->period, "a running average at %.3f s", time_s);
    mapping_identify(map, &self->sources, time_s);
    mapping_publish(map, self->period)->time_s = time_s;
    /* Until there is a block, the notices would only say so. */
    if (map->info.n_blocks > 0)
        session_tell_new(session, &map->notices);
    self->n_mapped = self->n_heard;
    self->spectrum.n_rows = 0;
    return &map->result;
}

bool bc_session_finish(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    pushed_job *self = find_running(session, error);
    if (!self)
        return false;
    const bool is_kept =
        !self->has_map || (mapping_keep(&self->job->map, error) && measure_spectrum(self, error));
    self->has_map &= is_kept;
    imaging_release(self->job);
    session->has_job_ended = true;
    return is_kept;
}
