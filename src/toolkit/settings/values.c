#include "src/toolkit/settings/values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void *find_field(const setting_row *row, settings *set)
{
    return (char *)set + row->offset;
}

static bool take_integer(const char **at, int *value)
{
    double number;
    if (!text_take_number(at, &number) || number != floor(number) || fabs(number) > 1e9)
        return false;
    *value = (int)number;
    return true;
}

/* `marks` has the character that stands between each number and the next. */
static bool take_numbers(const char **at, const char *marks, double *values)
{
    for (; text_take_number(at, values++); marks++) {
        if (!*marks)
            return true;
        if (!text_take_mark(at, (const char[]){*marks, '\0'}))
            return false;
    }
    return false;
}

/* With enough digits to give the same number back. */
static const char *put_numbers(char *room, const char *marks, const double *values)
{
    char *end = room;
    for (size_t i = 0; i <= strlen(marks); i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", values[i]);
        if (strtod(digits, NULL) != values[i])
            snprintf(digits, sizeof digits, "%.17g", values[i]);
        end += snprintf(end, sizeof digits + 1, "%s%.1s", digits, marks + i);
    }
    return room;
}

static bool is_within(const setting_row *row, double value)
{
    return row->least == row->most || (value >= row->least && value <= row->most);
}

static bool read_switch(const setting_row *row, const char *text, settings *to)
{
    const int index = text_find_choice("off|on", text);
    *(bool *)find_field(row, to) = index == 1;
    return index >= 0;
}

static const char *write_switch(const value_writing *job)
{
    return text_choice("off|on", *(const bool *)job->field, job->room);
}

static bool read_text(const setting_row *row, const char *text, settings *to)
{
    *(const char **)find_field(row, to) = text;
    return *text;
}

static const char *write_text(const value_writing *job)
{
    return *(const char *const *)job->field;
}

static bool read_choice(const setting_row *row, const char *text, settings *to)
{
    int *choice = find_field(row, to);
    *choice = text_find_choice(row->facts.form, text);
    return *choice >= 0;
}

static const char *write_choice(const value_writing *job)
{
    return text_choice(job->row->facts.form, *(const int *)job->field, job->room);
}

static bool read_integer(const setting_row *row, const char *text, settings *to)
{
    int *value = find_field(row, to);
    return take_integer(&text, value) && !*text && is_within(row, *value);
}

static const char *write_integer(const value_writing *job)
{
    return put_numbers(job->room, "", &(double){*(const int *)job->field});
}

static bool read_number(const setting_row *row, const char *text, settings *to)
{
    double *value = find_field(row, to);
    return text_take_number(&text, value) && !*text && is_within(row, *value);
}

static bool read_number_or_none(const setting_row *row, const char *text, settings *to)
{
    *(double *)find_field(row, to) = NAN;
    return text_find_choice("none", text) == 0 || read_number(row, text, to);
}

static bool read_frequency(const setting_row *row, const char *text, settings *to)
{
    double *value = find_field(row, to);
    return text_take_frequency(&text, value) && !*text && is_within(row, *value);
}

static bool read_whole_number(const setting_row *row, const char *text, settings *to)
{
    const double *value = find_field(row, to);
    return read_frequency(row, text, to) && *value == floor(*value);
}

/* One between each two of the field's doubles. */
static const char *find_commas(const setting_row *row)
{
    static const char commas[] = ",,";
    return commas + sizeof commas - row->size / sizeof(double);
}

static bool read_numbers(const setting_row *row, const char *text, settings *to)
{
    return take_numbers(&text, find_commas(row), find_field(row, to)) && !*text;
}

static const char *write_numbers(const value_writing *job)
{
    const double *values = job->field;
    return isfinite(*values) ? put_numbers(job->room, find_commas(job->row), values) : NULL;
}

static bool read_channels(const setting_row *row, const char *text, settings *to)
{
    channel_list *list = find_field(row, to);
    list->count = 0;
    if (strcmp(text, "none") == 0)
        return true;
    do {
        int first, last;
        if (!take_integer(&text, &first))
            return false;
        last = first;
        if ((text_take_mark(&text, "-") && !take_integer(&text, &last)) || first < 1 || last < 1)
            return false;
        const int step = last < first ? -1 : 1;
        for (int channel = first; channel != last + step; channel += step) {
            if (list->count == BC_MAX_MICS)
                return false;
            list->channels[list->count++] = channel - 1;
        }
    } while (text_take_mark(&text, ","));
    return !*text;
}

static const char *write_channels(const value_writing *job)
{
    const channel_list *list = job->field;
    return list->count > 0
               ? text_list_channels(list->channels, list->count, job->room, VALUE_TEXT_SIZE)
               : "none";
}

static bool read_output(const setting_row *row, const char *text, settings *to)
{
    (void)row;
    if (to->outputs.count == MAX_OUTPUTS)
        return false;
    to->outputs.items[to->outputs.count++] = text;
    return *text;
}

static const char *write_list(const value_writing *job)
{
    const text_list *list = job->field;
    return job->index < list->count ? list->items[job->index] : NULL;
}

static const char *const band_words[] = {"useful", "line:", "third:", "octave:", ""};

static bool read_band(const setting_row *row, const char *text, settings *to)
{
    band_choice *band = find_field(row, to);
    *band = (band_choice){BAND_USEFUL};
    while (!text_take(&text, band_words[band->form]))
        band->form++;
    if (band->form != BAND_USEFUL && !text_take_frequency(&text, &band->hz[0]))
        return false;
    if (band->form == BAND_RANGE &&
        !(text_take_mark(&text, ":") && text_take_frequency(&text, &band->hz[1])))
        return false;
    return !*text;
}

static const char *write_band(const value_writing *job)
{
    const band_choice *band = job->field;
    char *end = stpcpy(job->room, band_words[band->form]);
    if (band->form != BAND_USEFUL)
        put_numbers(end, band->form == BAND_RANGE ? ":" : "", band->hz);
    return job->room;
}

static bool take_times(const char **at)
{
    return text_take_mark(at, "x") || text_take_mark(at, "X") || text_take_mark(at, "×");
}

static bool read_size(const setting_row *row, const char *text, settings *to)
{
    int *size = find_field(row, to);
    size[2] = 0;
    if (!take_integer(&text, &size[0]) || !take_times(&text) || !take_integer(&text, &size[1]))
        return false;
    return !*text || (take_times(&text) && take_integer(&text, &size[2]) && size[2] != 0 && !*text);
}

static const char *write_size(const value_writing *job)
{
    const int *size = settings_size(job->from);
    return put_numbers(job->room, size[2] ? "xx" : "x",
                       (const double[]){size[0], size[1], size[2]});
}

/* Each kind of focus takes the place of the others. */
static void clear_focus(settings *set)
{
    set->plane.is_used = set->corners.is_used = set->volume.is_used = set->is_sphere = false;
    set->points = NULL;
}

static bool read_fov(const setting_row *row, const char *text, settings *to)
{
    clear_focus(to);
    return read_number(row, text, to);
}

static bool read_plane(const setting_row *row, const char *text, settings *to)
{
    (void)row;
    double distance_m;
    if (!take_numbers(&text, ":,:", to->plane.bounds_m) || !text_take_mark(&text, ",") ||
        !text_take_number(&text, &distance_m) || *text)
        return false;
    to->distance.is_replaced |= to->distance.is_auto || to->distance.m != distance_m;
    to->distance.m = distance_m;
    to->distance.is_auto = false;
    clear_focus(to);
    to->plane.is_used = true;
    return true;
}

static const char *write_plane(const value_writing *job)
{
    const double *at = job->from->plane.bounds_m;
    const double numbers[] = {at[0], at[1], at[2], at[3], job->from->distance.m};
    return job->from->plane.is_used ? put_numbers(job->room, ":,:,", numbers) : NULL;
}

static const char corner_marks[] = ",,:,,:,,", volume_marks[] = ":,:,:";

static bool read_corners(const setting_row *row, const char *text, settings *to)
{
    (void)row;
    clear_focus(to);
    to->distance.is_auto = false;
    to->corners.is_used = true;
    return take_numbers(&text, corner_marks, to->corners.m) && !*text;
}

static const char *write_corners(const value_writing *job)
{
    return job->from->corners.is_used ? put_numbers(job->room, corner_marks, job->from->corners.m)
                                      : NULL;
}

static bool read_volume(const setting_row *row, const char *text, settings *to)
{
    (void)row;
    clear_focus(to);
    to->distance.is_auto = false;
    to->volume.is_used = true;
    return take_numbers(&text, volume_marks, to->volume.bounds_m) && !*text;
}

static const char *write_volume(const value_writing *job)
{
    return job->from->volume.is_used
               ? put_numbers(job->room, volume_marks, job->from->volume.bounds_m)
               : NULL;
}

static bool read_points(const setting_row *row, const char *text, settings *to)
{
    clear_focus(to);
    to->distance.is_auto = false;
    return read_text(row, text, to);
}

static bool read_distance(const setting_row *row, const char *text, settings *to)
{
    to->distance.is_replaced = false;
    to->distance.is_auto = text_find_choice("auto", text) == 0;
    return to->distance.is_auto || read_number(row, text, to);
}

static const char *write_distance(const value_writing *job)
{
    return job->from->distance.is_auto ? "auto"
                                       : put_numbers(job->room, "", &job->from->distance.m);
}

static bool read_speed(const setting_row *row, const char *text, settings *to)
{
    to->temperature_c = NAN;
    return read_number(row, text, to);
}

static bool read_aim(const setting_row *row, const char *text, settings *to)
{
    return read_numbers(row, text, to) &&
           hypot(hypot(to->aim_m[0], to->aim_m[1]), to->aim_m[2]) > 0;
}

static bool read_exact(const setting_row *row, const char *text, settings *to)
{
    (void)row;
    const int index = text_find_choice("off|on", text);
    to->config.sampling = index == 1 ? BC_SAMPLING_EXACT : BC_SAMPLING_LATTICE;
    return index >= 0;
}

static const char *write_exact(const value_writing *job)
{
    return text_choice("off|on", job->from->config.sampling == BC_SAMPLING_EXACT, job->room);
}

static bool take_source_detail(const char **at, scene_source *source)
{
    if (text_take(at, "level="))
        return text_take_number(at, &source->level_db);
    if (text_take(at, "tone="))
        return text_take_frequency(at, &source->tone_hz) && source->tone_hz > 0;
    return text_take(at, "to=") && take_numbers(at, "::", source->to_m);
}

static bool read_source(const setting_row *row, const char *text, settings *to)
{
    text_list *texts = find_field(row, to);
    if (texts->count == SCENE_MAX_SOURCES)
        return false;
    scene_source *source = &to->sources.items[texts->count];
    texts->items[texts->count++] = text;
    *source = (scene_source){.level_db = 70};
    if (!take_numbers(&text, ",,", source->from_m))
        return false;
    memcpy(source->to_m, source->from_m, sizeof source->to_m);
    while (text_take_mark(&text, ","))
        if (!take_source_detail(&text, source))
            return false;
    return !*text;
}

static bool read_raw(const setting_row *row, const char *text, settings *to)
{
    char kind[TEXT_CHOICE_SIZE];
    snprintf(kind, sizeof kind, "%.*s", (int)strcspn(text, ":"), text);
    const int index = text_find_choice(PACKING_NAMES, kind);
    raw_format *raw = find_field(row, to);
    raw->layout = index < 0 ? PACKED_S32 : (packing)index;
    text += strcspn(text, ":");
    return index >= 0 && text_take_mark(&text, ":") && take_integer(&text, &raw->n_channels) &&
           text_take_mark(&text, ":") && text_take_frequency(&text, &raw->rate_hz) && !*text &&
           raw->n_channels >= 1 && raw->n_channels <= BC_MAX_MICS && raw->rate_hz >= 1 &&
           raw->rate_hz <= BC_MAX_RATE_HZ && raw->rate_hz == floor(raw->rate_hz);
}

static const char *write_raw(const value_writing *job)
{
    const raw_format *raw = job->field;
    char kind[TEXT_CHOICE_SIZE];
    snprintf(job->room, VALUE_TEXT_SIZE, "%s:%d:%g", text_choice(PACKING_NAMES, raw->layout, kind),
             raw->n_channels, raw->rate_hz);
    return job->room;
}

static bool read_background(const setting_row *row, const char *text, settings *to)
{
    to->camera = NULL;
    return read_text(row, text, to);
}

static bool read_line(const setting_row *row, const char *text, settings *to)
{
    *(const char **)find_field(row, to) = text;
    return (double)strlen(text) <= row->most && !strpbrk(text, "\r\n");
}

/* In powers of 1000, so that it holds for those who mean 1024 too. */
static bool read_bytes(const setting_row *row, const char *text, settings *to)
{
    static const char prefixes[] = "kmgt";
    double *value = find_field(row, to);
    char *rest;
    *value = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *prefix = *rest ? strchr(prefixes, tolower((unsigned char)*rest)) : NULL;
    if (prefix)
        *value *= pow(1000, (double)(1 + prefix - prefixes));
    rest += prefix != NULL;
    return (!*rest || text_find_choice("b|ib", rest) >= 0) && is_within(row, *value);
}

static const char *write_bytes(const value_writing *job)
{
    const double value = *(const double *)job->field;
    snprintf(job->room, VALUE_TEXT_SIZE, "%.15g%c", value / (value < 1e9 ? 1e6 : 1e9),
             value < 1e9 ? 'M' : 'G');
    return job->room;
}

static bool read_number_or_off(const setting_row *row, const char *text, settings *to)
{
    *(double *)find_field(row, to) = 0;
    return text_find_choice("none|0", text) >= 0 || read_number(row, text, to);
}

static const char *write_number_or_off(const value_writing *job)
{
    return *(const double *)job->field > 0 ? write_numbers(job) : "none";
}

static bool read_area(const setting_row *row, const char *text, settings *to)
{
    area_list *areas = &to->areas;
    return areas->count < MAX_AREAS &&
           area_text_read(text, row->kind == &as_point, &areas->items[areas->count++]);
}

static const char *write_area(const value_writing *job)
{
    const area_list *areas = job->field;
    for (int i = 0, n_before = 0; i < areas->count; i++)
        if ((areas->items[i].shape == AREA_POINT) == (job->row->kind == &as_point) &&
            n_before++ == job->index)
            return areas->items[i].text;
    return NULL;
}

const value_kind as_switch = {read_switch, write_switch};
const value_kind as_text = {read_text, write_text, .borrows_text = true};
const value_kind as_choice = {read_choice, write_choice};
const value_kind as_integer = {read_integer, write_integer};
const value_kind as_number = {read_number, write_numbers};
const value_kind as_number_or_none = {read_number_or_none, write_numbers};
const value_kind as_numbers = {read_numbers, write_numbers};
const value_kind as_frequency = {read_frequency, write_numbers};
const value_kind as_whole_number = {read_whole_number, write_numbers};
const value_kind as_channels = {read_channels, write_channels};
const value_kind as_output = {read_output, write_list, .borrows_text = true};
const value_kind as_band = {read_band, write_band};
const value_kind as_size = {read_size, write_size};
const value_kind as_fov = {read_fov, write_numbers};
const value_kind as_plane = {read_plane, write_plane};
const value_kind as_corners = {read_corners, write_corners};
const value_kind as_volume = {read_volume, write_volume};
const value_kind as_points = {read_points, write_text, .borrows_text = true};
const value_kind as_distance = {read_distance, write_distance};
const value_kind as_speed = {read_speed, write_numbers};
const value_kind as_aim = {read_aim, write_numbers};
const value_kind as_exact = {read_exact, write_exact};
const value_kind as_source = {read_source, write_list, .borrows_text = true};
const value_kind as_raw = {read_raw, write_raw};
const value_kind as_background = {read_background, write_text, .borrows_text = true};
const value_kind as_line = {read_line, write_text, .borrows_text = true};
const value_kind as_bytes = {read_bytes, write_bytes};
const value_kind as_number_or_off = {read_number_or_off, write_number_or_off};
const value_kind as_region = {read_area, write_area, .borrows_text = true};
const value_kind as_point = {read_area, write_area, .borrows_text = true};
