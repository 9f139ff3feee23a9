#include "src/io/arrays/odas.h"

#include <libconfig.h>
#include <math.h>
#include <string.h>

bool odas_is_odas(const char *text)
{
    for (const char *at = text; (at = strstr(at, "mics")); at++) {
        const char *after = at + strlen("mics");
        const size_t length = strspn(after, " \t\r\n=:");
        if (after[length] == '(' && strcspn(after, "=:") < length && strchr(after, '{'))
            return true;
    }
    return false;
}

static bool read_position(const config_setting_t *mic, double position_m[3], bc_error *error)
{
    const config_setting_t *mu = config_setting_get_member(mic, "mu");
    for (int axis = 0; axis < 3; axis++) {
        const config_setting_t *value =
            mu && config_setting_length(mu) == 3 ? config_setting_get_elem(mu, axis) : NULL;
        if (!value || !config_setting_is_number(value) ||
            !isfinite(position_m[axis] = config_setting_get_float(value)))
            return FAIL(error, BC_ERROR_INPUT, "line %u: this microphone needs mu = (x, y, z)",
                        config_setting_source_line(mic));
    }
    position_m[0] = 0 - position_m[0];
    return true;
}

static bool read_channels(const config_t *file, mic_array *array, bc_error *error)
{
    const config_setting_t *map = config_lookup(file, "mapping.map");
    if (!map || !config_lookup_int(file, "raw.nChannels", &array->n_channels))
        return true;
    if (config_setting_length(map) != array->n_mics)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %u: the map names %d channels, but there are %d microphones",
                    config_setting_source_line(map), config_setting_length(map), array->n_mics);
    for (int m = 0; m < array->n_mics; m++) {
        const int channel = config_setting_get_int_elem(map, m);
        if (channel < 1 || channel > array->n_channels || array->n_channels > BC_MAX_MICS)
            return FAIL(error, BC_ERROR_INPUT,
                        "line %u: the map names channel %d of %d; count from 1, to at most %d",
                        config_setting_source_line(map), channel, array->n_channels, BC_MAX_MICS);
        array->own_channels[m] = channel - 1;
    }
    return true;
}

static bool read_settings(config_t *file, const char *text, mic_array *array, bc_error *error)
{
    /* libconfig ends the whole program if that names something it cannot read. */
    if (strstr(text, "@include"))
        return FAIL(error, BC_ERROR_INPUT,
                    "@include is not followed; put the microphones into this file");
    config_set_auto_convert(file, CONFIG_TRUE);
    if (!config_read_string(file, text))
        return FAIL(error, BC_ERROR_INPUT, "line %d: the ODAS configuration is damaged (%s)",
                    config_error_line(file), config_error_text(file));
    const config_setting_t *mics = config_lookup(file, "general.mics");
    const int count = mics ? config_setting_length(mics) : 0;
    if (count < 2 || count > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT,
                    "general.mics lists %d microphones; an array needs 2 to %d", count,
                    BC_MAX_MICS);
    array->n_mics = count;
    for (int m = 0; m < count; m++)
        if (!read_position(config_setting_get_elem(mics, m), array->positions_m[m], error))
            return false;
    return read_channels(file, array, error);
}

bool odas_read(const char *text, mic_array *array, bc_error *error)
{
    config_t file;
    config_init(&file);
    const bool is_read = read_settings(&file, text, array, error);
    config_destroy(&file);
    return is_read;
}
