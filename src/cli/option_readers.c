#include "src/cli/option_readers.h"

#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void *find_field(const option *row, options *to)
{
    return (char *)to + row->offset;
}

static bool take_integer(const char **at, int *value)
{
    double number;
    if (!text_take_number(at, &number) || number != floor(number) || fabs(number) > 1e9)
        return false;
    *value = (int)number;
    return true;
}

static bool take_numbers(const char **at, const char *separator, int count, double *values)
{
    for (int i = 0; i < count; i++)
        if ((i > 0 && !text_take_mark(at, separator)) || !text_take_number(at, &values[i]))
            return false;
    return true;
}

/* A row with no bounds leaves them to the library. */
static bool is_within(const option *row, double value)
{
    return row->least == row->most || (value >= row->least && value <= row->most);
}

bool read_switch(const option *row, const char *text, options *to)
{
    *(bool *)find_field(row, to) = !*text;
    return true;
}

bool read_text(const option *row, const char *text, options *to)
{
    *(const char **)find_field(row, to) = text;
    return *text;
}

bool read_choice(const option *row, const char *text, options *to)
{
    const int index = text_find_choice(row->form, text);
    *(int *)find_field(row, to) = index;
    return index >= 0;
}

bool read_integer(const option *row, const char *text, options *to)
{
    int *value = find_field(row, to);
    return take_integer(&text, value) && !*text && is_within(row, *value);
}

bool read_number(const option *row, const char *text, options *to)
{
    double *value = find_field(row, to);
    return text_take_number(&text, value) && !*text && is_within(row, *value);
}

bool read_frequency(const option *row, const char *text, options *to)
{
    double *value = find_field(row, to);
    return text_take_frequency(&text, value) && !*text && is_within(row, *value) &&
           *value == floor(*value);
}

bool read_degrees(const option *row, const char *text, options *to)
{
    if (!read_number(row, text, to))
        return false;
    double *angle = find_field(row, to);
    *angle = *angle / 180 * M_PI;
    return true;
}

bool read_channels(const option *row, const char *text, options *to)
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

bool read_output(const option *row, const char *text, options *to)
{
    (void)row;
    if (to->n_outputs == MAX_OUTPUTS)
        return false;
    to->outputs[to->n_outputs++] = text;
    return *text;
}

bool read_unit(const option *row, const char *text, options *to)
{
    const int index = text_find_choice(row->form, text);
    static const double units_m[] = {1, 1e-2, 1e-3, 0.0254, 0.3048};
    to->array.unit_m = index >= 0 ? units_m[index] : 0;
    return index >= 0;
}

bool read_band(const option *row, const char *text, options *to)
{
    (void)row;
    double *band_hz = to->config.band_hz;
    const double octaves = text_take(&text, "third:")    ? 1.0 / 3
                           : text_take(&text, "octave:") ? 1
                                                         : 0;
    to->config.band = octaves > 0                  ? BC_BAND_RANGE
                      : text_take(&text, "line:")  ? BC_BAND_LINE
                      : text_take(&text, "useful") ? BC_BAND_USEFUL
                                                   : BC_BAND_RANGE;
    if (to->config.band == BC_BAND_USEFUL)
        return !*text;
    if (!text_take_frequency(&text, &band_hz[0]))
        return false;
    if (octaves > 0) {
        band_hz[1] = band_hz[0] * exp2(octaves / 2);
        band_hz[0] = band_hz[0] * exp2(-octaves / 2);
    } else if (to->config.band == BC_BAND_RANGE &&
               !(text_take_mark(&text, ":") && text_take_frequency(&text, &band_hz[1]))) {
        return false;
    }
    return !*text;
}

bool read_size(const option *row, const char *text, options *to)
{
    (void)row;
    return take_integer(&text, &to->config.width) &&
           (text_take_mark(&text, "x") || text_take_mark(&text, "X") ||
            text_take_mark(&text, "×")) &&
           take_integer(&text, &to->config.height) && !*text;
}

bool read_fov(const option *row, const char *text, options *to)
{
    to->config.focus = to->flat_focus = BC_FOCUS_VIEW;
    return read_degrees(row, text, to);
}

bool read_plane(const option *row, const char *text, options *to)
{
    (void)row;
    bc_config *config = &to->config;
    config->focus = to->flat_focus = BC_FOCUS_PLANE;
    to->finds_distance = false;
    return take_numbers(&text, ":", 2, config->x_m) && text_take_mark(&text, ",") &&
           take_numbers(&text, ":", 2, config->y_m) && text_take_mark(&text, ",") &&
           text_take_number(&text, &config->distance_m) && !*text;
}

bool read_sphere(const option *row, const char *text, options *to)
{
    (void)row;
    if (!*text)
        to->config.focus = BC_FOCUS_SPHERE;
    else if (to->config.focus == BC_FOCUS_SPHERE)
        to->config.focus = to->flat_focus;
    return true;
}

bool read_flow(const option *row, const char *text, options *to)
{
    (void)row;
    return take_numbers(&text, ",", 3, to->config.mach) && !*text;
}

bool read_aim(const option *row, const char *text, options *to)
{
    (void)row;
    return take_numbers(&text, ",", 3, to->aim_m) && !*text &&
           hypot(hypot(to->aim_m[0], to->aim_m[1]), to->aim_m[2]) > 0;
}

bool read_diagonal(const option *row, const char *text, options *to)
{
    const int index = text_find_choice(row->form, text);
    to->config.remove_diagonal = index == 0;
    return index >= 0;
}

bool read_exact(const option *row, const char *text, options *to)
{
    (void)row;
    to->config.sampling = *text ? BC_SAMPLING_LATTICE : BC_SAMPLING_EXACT;
    return true;
}

static bool take_source_detail(const char **at, scene_source *source)
{
    if (text_take(at, "level="))
        return text_take_number(at, &source->level_db);
    if (text_take(at, "tone="))
        return text_take_frequency(at, &source->tone_hz) && source->tone_hz > 0;
    return text_take(at, "to=") && take_numbers(at, ":", 3, source->to_m);
}

bool read_source(const option *row, const char *text, options *to)
{
    (void)row;
    scene_source source = {.level_db = 70};
    if (to->scene.n_sources == SCENE_MAX_SOURCES || !take_numbers(&text, ",", 3, source.from_m))
        return false;
    memcpy(source.to_m, source.from_m, sizeof source.to_m);
    while (text_take_mark(&text, ","))
        if (!take_source_detail(&text, &source))
            return false;
    to->scene.sources[to->scene.n_sources++] = source;
    return !*text;
}

bool read_seed(const option *row, const char *text, options *to)
{
    double seed;
    if (!text_take_number(&text, &seed) || *text || seed != floor(seed) || !is_within(row, seed))
        return false;
    to->scene.seed = (uint64_t)seed;
    return true;
}

bool read_raw(const option *row, const char *text, options *to)
{
    (void)row;
    char kind[TEXT_CHOICE_SIZE];
    snprintf(kind, sizeof kind, "%.*s", (int)strcspn(text, ":"), text);
    const int index = text_find_choice(PACKING_NAMES, kind);
    raw_format *raw = &to->raw;
    raw->layout = index < 0 ? PACKED_S32 : (packing)index;
    text += strcspn(text, ":");
    return index >= 0 && text_take_mark(&text, ":") && take_integer(&text, &raw->n_channels) &&
           text_take_mark(&text, ":") && text_take_frequency(&text, &raw->rate_hz) && !*text &&
           raw->n_channels >= 1 && raw->n_channels <= BC_MAX_MICS && raw->rate_hz >= 1 &&
           raw->rate_hz <= BC_MAX_RATE_HZ && raw->rate_hz == floor(raw->rate_hz);
}

bool read_offset(const option *row, const char *text, options *to)
{
    (void)row;
    return take_numbers(&text, ",", 2, to->optics.offset_m) && !*text;
}

bool read_turn(const option *row, const char *text, options *to)
{
    (void)row;
    const bool is_read = take_numbers(&text, ",", 3, to->optics.turn_rad) && !*text;
    for (int i = 0; i < 3; i++)
        to->optics.turn_rad[i] *= M_PI / 180;
    return is_read;
}

bool read_distance(const option *row, const char *text, options *to)
{
    to->finds_distance = text_find_choice("auto", text) == 0;
    return to->finds_distance || read_number(row, text, to);
}

bool read_temperature(const option *row, const char *text, options *to)
{
    if (!read_number(row, text, to))
        return false;
    to->config.speed_m_s = 331.3 * sqrt(1 + to->config.speed_m_s / 273.15);
    return true;
}

/* Any of the numbers may have the unit, but then the last must. */
static bool read_area(const char *text, bool is_point, options *to)
{
    const char *equals = strrchr(text, '='), *at = equals ? equals + 1 : text;
    area part = {text, equals ? (int)(equals - text) : 0, is_point};
    double *bounds[] = {part.across, part.up};
    bool has_unit = false;
    for (int i = 0; i < 4; i += 1 + is_point) {
        at += strspn(at, " ");
        if ((i > 0 && !text_take_mark(&at, i % 2 ? ":" : ",")) ||
            !text_take_number(&at, &bounds[i / 2][i % 2]))
            return false;
        bounds[i / 2][1] = bounds[i / 2][i % 2];
        has_unit |= part.is_in_degrees = text_take_mark(&at, "deg");
    }
    if (*at || has_unit != part.is_in_degrees || part.across[0] > part.across[1] ||
        part.up[0] > part.up[1] || to->n_areas == MAX_AREAS)
        return false;
    to->areas[to->n_areas++] = part;
    return true;
}

bool read_region(const option *row, const char *text, options *to)
{
    (void)row;
    return read_area(text, false, to);
}

bool read_point(const option *row, const char *text, options *to)
{
    (void)row;
    return read_area(text, true, to);
}
