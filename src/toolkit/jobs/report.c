/* report: snapshots and the places of watches, as one PDF. */
#include "display/draw/document.h"
#include "src/toolkit/events/findings_read.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FINDINGS = 1000 };

typedef struct {
    bc_session *session;
    int count, n_watches;
    int64_t n_events, n_unplaced;
    read_finding *findings[MAX_FINDINGS];
    const report_entry *entries[MAX_FINDINGS];
    timeline events; /* of the last watch */
    finding_figures figures;
} reporter;

static read_finding *add_finding(reporter *r, bc_error *error)
{
    if (r->count == MAX_FINDINGS) {
        error_set(error, BC_ERROR_INPUT,
                  "there are over %d findings, which is the limit; give fewer", MAX_FINDINGS);
        return NULL;
    }
    read_finding *added = allocate(sizeof *added, error);
    if (added) {
        added->order = r->count;
        r->findings[r->count++] = added;
    }
    return added;
}

/* In a folder, what is no picture of ours is passed over. */
static bool read_picture(reporter *r, const char *path, bool is_named, bc_error *error)
{
    png_file texts;
    bool is_read =
        png_file_read(path, false, &texts, error) &&
        (png_file_is_ours(&texts) ||
         FAIL(error, BC_ERROR_INPUT,
              "%s was not made by beamcam, or another program has saved it since; give a "
              "snapshot as it was made",
              path));
    if (is_read) {
        read_finding *added = add_finding(r, error);
        is_read = added && findings_read_picture(path, &texts, added, error);
    } else if (!is_named && error->status == BC_ERROR_INPUT) {
        session_say(r->session, "left out: %s", error->message);
        is_read = true;
    }
    png_file_free(&texts);
    return is_read;
}

static bool read_watch(reporter *r, const char *folder, bc_error *error)
{
    event_log log = {0};
    place_list places = {0};
    bool is_read = event_log_read(&log, folder, error) && places_update(&places, &log, error);
    places_rank(&places);
    r->n_events += log.count;
    r->n_unplaced += log.count;
    for (int i = 0; is_read && i < places.count; i++) {
        read_finding *added = add_finding(r, error);
        is_read = added && findings_read_place(&log, &places.items[i], added, error);
        r->n_unplaced -= places.items[i].count;
    }
    places_fill_timeline(&places, &log, &r->events);
    r->n_watches++;
    places_end(&places);
    event_log_close(&log);
    return is_read;
}

static int is_picture(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && has_extension(entry->d_name, ".png");
}

static int is_snapshot(const struct dirent *entry)
{
    return is_picture(entry) && fnmatch("event-[0-9]*", entry->d_name, 0) != 0 &&
           strcmp(entry->d_name, EVENT_SUMMARY_NAME) != 0;
}

static bool read_folder(reporter *r, const char *folder, bc_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" EVENT_LOG_NAME, folder);
    const bool is_watch = access(path, F_OK) == 0;
    if (is_watch && !read_watch(r, folder, error))
        return false;
    struct dirent **names;
    const int count = scandir(folder, &names, is_watch ? is_snapshot : is_picture, versionsort);
    if (count < 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", folder, strerror(errno));
    bool is_read = true;
    for (int i = 0; i < count; i++) {
        snprintf(path, sizeof path, "%s/%s", folder, names[i]->d_name);
        is_read = is_read && read_picture(r, path, false, error);
        free(names[i]);
    }
    free(names);
    return is_read;
}

static bool read_input(reporter *r, const char *name, bc_error *error)
{
    struct stat status;
    if (stat(name, &status) != 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", name, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return read_folder(r, name, error);
    if (!has_extension(name, ".png"))
        return FAIL(error, BC_ERROR_SETTING,
                    "%s is no PNG and no folder; give snapshots, pictures from `beamcam map -o "
                    "FILE.png`, or the folder of a watch",
                    name);
    return read_picture(r, name, true, error);
}

/* The first finding that has a level, if all levels can be compared with its own; else NULL. */
static const read_finding *find_yardstick(const reporter *r)
{
    const read_finding *first = NULL;
    for (int i = 0; i < r->count; i++) {
        const read_finding *one = r->findings[i];
        if (isinf(one->level_db))
            continue;
        first = first ? first : one;
        if (strcmp(one->unit, first->unit) != 0 || one->reference_m != first->reference_m ||
            strcmp(one->unit, LEVEL_RELATIVE(1).name) == 0)
            return NULL;
    }
    return first;
}

static int louder_first(const void *one, const void *other)
{
    const read_finding *a = *(read_finding *const *)one, *b = *(read_finding *const *)other;
    return a->level_db != b->level_db ? (a->level_db < b->level_db) - (a->level_db > b->level_db)
                                      : a->order - b->order;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    reporter *r = state;
    const settings *set = &session->used;
    r->session = session;
    if (set->n_inputs == 0)
        return FAIL(error, BC_ERROR_SETTING, "report needs snapshots, or the folder of a watch");
    if (set->outputs.count == 0)
        return FAIL(error, BC_ERROR_SETTING, "report needs an output: -o FILE.pdf");
    if (!outputs_check_kinds(set, ".pdf", error) || !outputs_check(set, error))
        return false;
    for (int i = 0; i < set->n_inputs; i++)
        if (!read_input(r, set->inputs[i], error))
            return false;
    if (r->count == 0 && r->n_watches == 0)
        return FAIL(
            error, BC_ERROR_INPUT,
            "%s holds no picture of beamcam's and no watch; S in the window saves a snapshot",
            set->inputs[0]);
    if (find_yardstick(r))
        qsort(r->findings, r->count, sizeof(read_finding *), louder_first);
    for (int i = 0; i < r->count; i++)
        r->entries[i] = &r->findings[i]->entry;
    if (!session_save_outputs(session, error))
        return false;
    session_say(session, "wrote %d finding%s to %s", r->count, r->count == 1 ? "" : "s",
                set->outputs.items[0]);
    return true;
}

static void end(void *state)
{
    reporter *r = state;
    for (int i = 0; i < r->count; i++)
        free(r->findings[i]);
    png_file_free(&r->figures.picture);
}

static bool fetch(void *context, int index, report_figures *to, bc_error *error)
{
    reporter *r = context;
    return session_proceed(r->session, "writing", (double)index / r->count, 0, error) &&
           findings_fetch(r->findings[index], &r->figures, to, error);
}

static void write_subtitle(const reporter *r, const char *level_name, FILE *text)
{
    const char *first = "", *last = "";
    for (int i = 0; i < r->count; i++) {
        const char *date = r->findings[i]->date;
        first = *date && (!*first || strcmp(date, first) < 0) ? date : first;
        last = strcmp(date, last) > 0 ? date : last;
    }
    fprintf(text, "%d finding%s", r->count, r->count == 1 ? "" : "s");
    if (r->n_watches > 0)
        fprintf(text, " from %lld event%s", (long long)r->n_events, r->n_events == 1 ? "" : "s");
    if (*first)
        fprintf(text, ", %s %s", strcmp(first, last) == 0 ? "on" : "from", first);
    if (strcmp(first, last) != 0)
        fprintf(text, " to %s", last);
    fputs(". ", text);
    if (r->n_unplaced > 0)
        fprintf(text, "%lld of the events had no clear place. ", (long long)r->n_unplaced);
    if (r->count > 1 && find_yardstick(r))
        fprintf(text, "They are ranked by their l%s. ", level_name + 1);
    else if (r->count > 1)
        fputs("Their levels are not all of one kind, so they are not ranked. ", text);
    if (r->count > 0 && strcmp(r->findings[0]->unit, LEVEL_FS.name) == 0)
        fputs("The array was not calibrated, so its levels compare only with each other. ", text);
    if (r->count > 0)
        fputs("Places are as seen from behind the array.", text);
}

static bool write_pdf(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format;
    reporter *r = state;
    const read_finding *yardstick = find_yardstick(r);
    char level_name[48] = "Level", subtitle[512] = "";
    if (yardstick && yardstick->reference_m > 0)
        snprintf(level_name, sizeof level_name, "Level at %g m", yardstick->reference_m);
    FILE *text = fmemopen(subtitle, sizeof subtitle - 1, "w");
    if (!text)
        return FAIL_MEMORY(error);
    write_subtitle(r, level_name, text);
    fclose(text);
    const report_content content = {settings_title(&r->session->used, "Acoustic inspection report"),
                                    subtitle,
                                    level_name,
                                    r->count,
                                    r->entries,
                                    r->n_watches == 1 ? &r->events : NULL,
                                    fetch,
                                    r};
    document paged = {DOCUMENT_PDF, file};
    canvas *sheet = document_create_canvas(&paged, error);
    const bool is_written =
        sheet && report_pages_draw(sheet, &content, error) && canvas_finish(sheet, error) &&
        document_write(&paged, sheet, (const char *[]){content.title, subtitle, ""}, error);
    canvas_destroy(sheet);
    return is_written;
}

bool bc_session_report(bc_session *session, bc_error *error)
{
    static const job_kind kind = {REPORT, sizeof(reporter), run, end, ".pdf", .write = write_pdf};
    return session_run(session, &kind, error) != NULL;
}
