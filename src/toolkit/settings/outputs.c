#include "src/toolkit/settings/outputs.h"

#include "src/io/export/output.h"

#include <string.h>

bool outputs_check_path(const settings *set, const char *path, bc_error *error)
{
    const char *inputs[MAX_FILES_READ + BC_MAX_MICS + 3];
    int n_inputs = set->n_files_read;
    memcpy(inputs, set->files_read, n_inputs * sizeof *inputs);
    if (set->calibration)
        inputs[n_inputs++] = set->calibration;
    if (set->background)
        inputs[n_inputs++] = set->background;
    for (int i = 0; i < set->n_inputs; i++)
        inputs[n_inputs++] = strcmp(set->inputs[i], "-") == 0 ? "/dev/stdin" : set->inputs[i];
    if (set->array && !array_is_built_in(set->array))
        inputs[n_inputs++] = set->array;
    return output_check(path, inputs, n_inputs, error);
}

bool outputs_check(const settings *set, bc_error *error)
{
    for (int i = 0; i < set->outputs.count; i++) {
        if (!outputs_check_path(set, set->outputs.items[i], error))
            return false;
        if (set->csm_output && strcmp(set->csm_output, set->outputs.items[i]) == 0)
            return FAIL(error, BC_ERROR_SETTING,
                        "-o and --save-csm both name %s; give each its own file", set->csm_output);
    }
    return !set->csm_output || outputs_check_path(set, set->csm_output, error);
}

bool outputs_check_kinds(const settings *set, const char *extensions, bc_error *error)
{
    for (int i = 0; i < set->outputs.count; i++) {
        const char *path = set->outputs.items[i], *dot = strrchr(path, '.');
        if (!dot || text_find_choice(extensions, dot) < 0)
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
