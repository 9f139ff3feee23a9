/* Whether the outputs that the options name may be written. */
#include "src/cli/options.h"
#include "src/io/export/output.h"

#include <string.h>

bool options_check_outputs(const options *opts, bc_error *error)
{
    const char *inputs[MAX_FILES_READ + BC_MAX_MICS + 3];
    int n_inputs = opts->n_files_read;
    memcpy(inputs, opts->files_read, n_inputs * sizeof *inputs);
    if (opts->calibration)
        inputs[n_inputs++] = opts->calibration;
    if (opts->background)
        inputs[n_inputs++] = opts->background;
    for (int i = 0; i < opts->n_inputs && opts->inputs[i]; i++)
        inputs[n_inputs++] = strcmp(opts->inputs[i], "-") == 0 ? "/dev/stdin" : opts->inputs[i];
    if (opts->array.name && !array_is_built_in(opts->array.name))
        inputs[n_inputs++] = opts->array.name;
    for (int i = 0; i < opts->n_outputs; i++) {
        if (!output_check(opts->outputs[i], inputs, n_inputs, error))
            return false;
        if (opts->csm_output && strcmp(opts->csm_output, opts->outputs[i]) == 0)
            return FAIL(error, BC_ERROR_SETTING,
                        "-o and --save-csm both name %s; give each its own file", opts->csm_output);
    }
    return !opts->csm_output || output_check(opts->csm_output, inputs, n_inputs, error);
}

bool options_check_kinds(const options *opts, const char *extensions, bc_error *error)
{
    for (int i = 0; i < opts->n_outputs; i++) {
        const char *dot = strrchr(opts->outputs[i], '.');
        if (!dot || text_find_choice(extensions, dot) < 0)
            return FAIL(error, BC_ERROR_SETTING, "-o is '%s'; %s writes %s files", opts->outputs[i],
                        opts->command_name, extensions);
    }
    return true;
}
