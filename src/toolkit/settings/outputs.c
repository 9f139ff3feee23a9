#include "src/toolkit/settings/outputs.h"

#include "src/io/export/output.h"

#include <string.h>

bool outputs_check_path(const settings *set, const char *path, bc_error *error)
{
    const char *const named[] = {
        set->calibration,  set->background,
        set->camera,       set->outline,
        set->subtract,     set->points,
        set->travel_times, set->array && !array_is_built_in(set->array) ? set->array : NULL};
    enum { N_NAMED = sizeof named / sizeof *named };
    const char *inputs[MAX_FILES_READ + N_NAMED + BC_MAX_MICS];
    int n_inputs = set->n_files_read;
    memcpy(inputs, set->files_read, n_inputs * sizeof *inputs);
    for (int i = 0; i < N_NAMED; i++)
        if (named[i])
            inputs[n_inputs++] = named[i];
    for (int i = 0; i < set->n_inputs; i++)
        inputs[n_inputs++] = strcmp(set->inputs[i], "-") == 0 ? "/dev/stdin" : set->inputs[i];
    return output_check(path, inputs, n_inputs, error);
}

bool outputs_check(const settings *set, bc_error *error)
{
    const char *const *paths = set->outputs.items;
    for (int i = 0; i < set->outputs.count; i++) {
        const char *extension = strrchr(paths[i], '.');
        if (!outputs_check_path(set, paths[i], error))
            return false;
        if (set->csm_output && output_is_same(set->csm_output, paths[i]))
            return FAIL(error, BC_ERROR_SETTING,
                        "-o and --save-csm both name %s; give each its own file", set->csm_output);
        /* To write one result twice does no harm. */
        for (int k = 0; k < i && extension; k++)
            if (!has_extension(paths[k], extension) && output_is_same(paths[k], paths[i]))
                return FAIL(error, BC_ERROR_SETTING,
                            "-o %s and -o %s are one file; give each its own", paths[k], paths[i]);
    }
    return !set->csm_output || outputs_check_path(set, set->csm_output, error);
}

bool outputs_check_kinds(const settings *set, const char *extensions, bc_error *error)
{
    for (int i = 0; i < set->outputs.count; i++) {
        const char *path = set->outputs.items[i];
        if (!has_any_extension(path, extensions))
            return FAIL(error, BC_ERROR_SETTING, "-o is '%s'; %s writes %s files", path,
                        set->command_name, extensions);
    }
    return true;
}

bool outputs_check_one_wav(const settings *set, bc_error *error)
{
    if (set->outputs.count != 1 || !has_extension(set->outputs.items[0], ".wav"))
        return FAIL(error, BC_ERROR_SETTING, "%s needs one output: -o FILE.wav", set->command_name);
    return true;
}
