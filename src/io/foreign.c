#include "src/io/foreign.h"

#include "src/io/text.h"

#include <unistd.h>

static const struct {
    const char *extensions, *what;
    bool holds_arrays; /* that are read */
} formats[] = {
    {".yaml|.yml", "YAML"},
    {".xlsx|.xlsm|.xls|.ods", "a spreadsheet"},
    {".m", "MATLAB source text"},
    {".tdms|.tdms_index", "LabVIEW's TDMS"},
    {".uff|.unv|.uff58|.uff58b", "a Universal File (UFF)"},
    {".npz", "an archive of NumPy arrays"},
    {".pkl|.pickle", "a Python pickle"},
    {".csv|.tsv|.txt", "a text table, such as CSV", true},
    {".json", "JSON", true},
};

static void explain(const char *path, bool is_array, bc_error *error)
{
    if (error->status != BC_ERROR_INPUT || access(path, R_OK) != 0)
        return;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (has_any_extension(path, formats[i].extensions) &&
            !(is_array && formats[i].holds_arrays))
            error_set(error, BC_ERROR_INPUT,
                      "%s is %s, which beamcam does not read as %s; save it as %s, or see "
                      "docs/python.md for the few lines of Python that load it",
                      path, formats[i].what, is_array ? "an array" : "sound",
                      is_array ? "a CSV of x,y,z" : "a WAV or a .npy");
}

void foreign_explain_array(const char *path, bc_error *error)
{
    explain(path, true, error);
}

void foreign_explain_sound(const char *path, bc_error *error)
{
    explain(path, false, error);
}
