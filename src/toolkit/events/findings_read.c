#include "src/toolkit/events/findings_read.h"

#include "display/draw/axis.h"
#include "src/common/calendar.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

enum { OTHER_PEAKS = 3 };

PRINTF_LIKE(3) static void append(char *text, size_t size, const char *format, ...)
{
    const size_t length = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + length, size - length, format, args);
    va_end(args);
}

/* Returns its text, which is to be appended to. */
static char *add_fact(report_entry *entry, const char *name, const char *text)
{
    entry->facts[entry->n_facts].name = name;
    snprintf(entry->facts[entry->n_facts].text, REPORT_FACT_SIZE, "%s", text);
    return entry->facts[entry->n_facts++].text;
}

static const char *get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Such as "12° left, 3° up". */
static void name_direction(char *text, size_t size, double azimuth_deg, double elevation_deg)
{
    append(text, size, "%.0f° %s, %.0f° %s", fabs(azimuth_deg), azimuth_deg < 0 ? "left" : "right",
           fabs(elevation_deg), elevation_deg < 0 ? "down" : "up");
}

static void describe_place(read_finding *to, const double position_m[3], double level_db)
{
    report_entry *entry = &to->entry;
    event_place place = {0};
    double azimuth_deg, elevation_deg;
    char numbers[3][NUMBER_SIZE];
    memcpy(place.position_m, position_m, sizeof place.position_m);
    places_find_angles(&place, &azimuth_deg, &elevation_deg);
    to->level_db = level_db;
    snprintf(entry->level, sizeof entry->level, "%s %s", axis_format(numbers[0], level_db, 1, ""),
             to->unit);
    name_direction(entry->place, sizeof entry->place, azimuth_deg, elevation_deg);
    char *level = add_fact(entry, "Level", entry->level);
    if (to->reference_m > 0)
        append(level, REPORT_FACT_SIZE, " at %g m", to->reference_m);
    else
        append(level, REPORT_FACT_SIZE, " at the array");
    add_fact(entry, "Place", entry->place);
    append(add_fact(entry, "x, y, z", ""), REPORT_FACT_SIZE, "%s, %s, %s m",
           axis_format(numbers[0], position_m[0], 2, ""),
           axis_format(numbers[1], position_m[1], 2, ""),
           axis_format(numbers[2], position_m[2], 2, ""));
}

static void warn_of_edge(report_entry *entry)
{
    append(entry->place, sizeof entry->place, " or beyond");
    append(entry->warnings, sizeof entry->warnings,
           "The peak lies on the edge, so its source may be outside the view. ");
}

static void describe_peaks(read_finding *to, const json_t *peaks)
{
    report_entry *entry = &to->entry;
    const json_t *top = json_array_get(peaks, 0);
    if (!top) {
        snprintf(entry->place, sizeof entry->place, "no source stands out");
        add_fact(entry, "Place", entry->place);
        return;
    }
    describe_place(
        to,
        (const double[]){get_number(top, "x_m"), get_number(top, "y_m"), get_number(top, "z_m")},
        get_number(top, "level_db"));
    if (json_is_true(json_object_get(top, "edge")))
        warn_of_edge(entry);
    if (json_array_size(peaks) > 1)
        append(add_fact(entry, "Mark", ""), REPORT_FACT_SIZE, "%.0f in the picture",
               get_number(top, "number"));
    for (size_t i = 1, n_listed = 0; i < json_array_size(peaks) && n_listed < OTHER_PEAKS; i++) {
        const json_t *peak = json_array_get(peaks, i);
        const json_t *source =
            json_array_get(peaks, (size_t)fmax(get_number(peak, "echo_of"), 0) - 1);
        char level[NUMBER_SIZE];
        if (get_number(peak, "ghost_of") > 0)
            continue;
        char *text = add_fact(entry, n_listed++ == 0 ? "Also" : "", "");
        append(text, REPORT_FACT_SIZE, "%.0f: ", get_number(peak, "number"));
        if (source) {
            append(text, REPORT_FACT_SIZE, "an echo of %.0f", get_number(source, "number"));
            continue;
        }
        append(text, REPORT_FACT_SIZE, "%s, ",
               axis_format(level, get_number(peak, "level_db"), 1, " dB"));
        name_direction(text, REPORT_FACT_SIZE, get_number(peak, "azimuth_deg"),
                       get_number(peak, "elevation_deg"));
    }
}

/* What a snapshot and a watch's picture have alike. */
static void describe_map(read_finding *to, const json_t *found)
{
    report_entry *entry = &to->entry;
    const json_t *band_hz = json_object_get(found, "band_hz"),
                 *warnings = json_object_get(found, "warnings");
    append(add_fact(entry, "Band", ""), REPORT_FACT_SIZE, "%.3g to %.3g kHz",
           json_number_value(json_array_get(band_hz, 0)) / 1e3,
           json_number_value(json_array_get(band_hz, 1)) / 1e3);
    snprintf(entry->remarks, sizeof entry->remarks, "%.300s  ·  %.600s", basename(to->path),
             get_text(found, "caption"));
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            append(entry->warnings, sizeof entry->warnings, "Warning: %s. ",
                   json_string_value(json_array_get(warnings, i)));
}

static json_t *parse(const char *path, const png_file *texts, bc_error *error)
{
    json_t *found = json_loads(texts->texts[PNG_FILE_FINDING], 0, NULL);
    const double version = get_number(found, "version");
    if (version == FINDING_VERSION)
        return found;
    json_decref(found);
    error_set(error, BC_ERROR_INPUT, "%s %s", path,
              version > FINDING_VERSION ? "was made by a later release; update beamcam"
                                        : "has a damaged finding; make the picture anew");
    return NULL;
}

static void name_time(char *text, size_t size, const char *clock, double time_s)
{
    if (strlen(clock) >= sizeof "2000-01-01T00:00:00")
        append(text, size, "%.10s %.8s", clock, clock + sizeof "2000-01-01");
    else
        append(text, size, "%.2f s", time_s);
}

bool findings_read_picture(const char *path, const png_file *texts, read_finding *to,
                           bc_error *error)
{
    report_entry *entry = &to->entry;
    const char *description = texts->texts[PNG_FILE_DESCRIPTION];
    snprintf(to->path, sizeof to->path, "%s", path);
    snprintf(entry->heading, sizeof entry->heading, "%s", basename(path));
    to->level_db = -INFINITY;
    if (!texts->texts[PNG_FILE_FINDING]) {
        snprintf(entry->remarks, sizeof entry->remarks, "%s", description ? description : "");
        snprintf(entry->place, sizeof entry->place, "see the picture");
        return true;
    }
    json_t *found = parse(path, texts, error);
    if (!found)
        return false;
    const char *note = get_text(found, "note"), *clock = get_text(found, "clock");
    if (*note)
        snprintf(entry->heading, sizeof entry->heading, "%s", note);
    snprintf(to->unit, sizeof to->unit, "%s", get_text(found, "unit"));
    snprintf(to->date, sizeof to->date, "%.10s", clock);
    to->reference_m = get_number(found, "reference_distance_m");
    name_time(entry->time, sizeof entry->time, clock, get_number(found, "time_s"));
    if (!*clock && *get_text(found, "title"))
        append(entry->time, sizeof entry->time, " in %.60s", get_text(found, "title"));
    add_fact(entry, "Time", entry->time);
    describe_peaks(to, json_object_get(found, "peaks"));
    describe_map(to, found);
    json_decref(found);
    return true;
}

/* As the clock showed it where it was heard. */
static void name_event_time(char *text, size_t size, const logged_event *event)
{
    char clock[CALENDAR_SIZE] = "";
    const time_t local = isnan(event->clock_s) ? 0 : (time_t)(event->clock_s + event->zone_s);
    struct tm parts;
    if (local > 0 && gmtime_r(&local, &parts))
        strftime(clock, sizeof clock, "%Y-%m-%dT%H:%M:%S.", &parts);
    name_time(text, size, clock, event->time_s);
}

bool findings_read_place(const event_log *log, const event_place *place, read_finding *to,
                         bc_error *error)
{
    report_entry *entry = &to->entry;
    png_file texts = {0};
    json_t *found = NULL;
    if (place->pictured >= 0) {
        event_log_name_file(log, log->events[place->pictured].number, EVENT_PICTURE, to->path);
        found =
            png_file_read(to->path, false, &texts, error) ? parse(to->path, &texts, error) : NULL;
        png_file_free(&texts);
        if (!found)
            return false;
    }
    snprintf(entry->heading, sizeof entry->heading, "Place %d: %lld event%s", place->number,
             (long long)place->count, place->count == 1 ? "" : "s");
    snprintf(to->unit, sizeof to->unit, "%s", log->unit);
    to->reference_m = log->reference_m;
    name_event_time(entry->time, sizeof entry->time, &log->events[place->first]);
    add_fact(entry, place->count > 1 ? "First" : "Time", entry->time);
    if (!isnan(log->events[place->first].clock_s))
        snprintf(to->date, sizeof to->date, "%.10s", entry->time);
    if (place->count > 1) {
        char *last = add_fact(entry, "Last", "");
        name_event_time(last, REPORT_FACT_SIZE, &log->events[place->last]);
        append(entry->time, sizeof entry->time, " to %s", last);
        name_event_time(add_fact(entry, "Loudest", ""), REPORT_FACT_SIZE,
                        &log->events[place->loudest]);
    }
    describe_place(to, place->position_m, log->events[place->loudest].level_db);
    if (place->n_on_edge > 0)
        warn_of_edge(entry);
    if (found)
        describe_map(to, found);
    json_decref(found);
    return true;
}

/* In place, since no row moves further on. */
static void crop(png_file *image, json_t *frame)
{
    box part;
    if (json_unpack(frame, "[iiii]", &part.x, &part.y, &part.width, &part.height) != 0 ||
        part.x < 0 || part.y < 0 || part.width < 1 || part.height < 1 ||
        part.width > image->width - part.x || part.height > image->height - part.y)
        return;
    for (size_t row = 0; row < (size_t)part.height; row++)
        memmove(image->pixels + row * part.width,
                image->pixels + (part.y + row) * image->width + part.x,
                part.width * sizeof *image->pixels);
    image->width = part.width;
    image->height = part.height;
}

static plot read_spectrum(const json_t *from, finding_figures *room)
{
    static const char *const keys[] = {"frequencies_hz", "source_db", "microphones_db"};
    finding_spectrum *spectrum = &room->spectrum;
    double *const columns[] = {spectrum->frequencies_hz, spectrum->source_db,
                               spectrum->microphones_db};
    const int n_rows =
        (int)fmin((double)json_array_size(json_object_get(from, keys[0])), FINDING_MAX_ROWS);
    for (int i = 0; i < 3 * n_rows; i++) {
        const json_t *value = json_array_get(json_object_get(from, keys[i % 3]), i / 3);
        columns[i % 3][i / 3] = json_is_number(value) ? json_number_value(value)
                                : i % 3               ? -INFINITY
                                                      : 0;
    }
    snprintf(room->unit, sizeof room->unit, "%s", get_text(from, "unit"));
    room->curves[0] = (plot_curve){"the source", spectrum->source_db};
    room->curves[1] = (plot_curve){"at the array", spectrum->microphones_db};
    return (plot){.level_name = room->unit,
                  .n_rows = n_rows,
                  .frequencies_hz = spectrum->frequencies_hz,
                  .n_curves = 2,
                  .curves = room->curves};
}

bool findings_fetch(const read_finding *from, finding_figures *room, report_figures *to,
                    bc_error *error)
{
    png_file *image = &room->picture;
    if (!*from->path)
        return true;
    png_file_free(image);
    if (!png_file_read(from->path, true, image, error))
        return false;
    const char *text = image->texts[PNG_FILE_FINDING];
    json_t *found = text ? parse(from->path, image, error) : NULL;
    if (text && !found)
        return false;
    crop(image, json_object_get(found, "frame"));
    *to = (report_figures){image->pixels, image->width, image->height,
                           read_spectrum(json_object_get(found, "spectrum"), room)};
    json_decref(found);
    return true;
}
