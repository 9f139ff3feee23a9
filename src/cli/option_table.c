#include "display/colormap.h"
#include "src/cli/option_readers.h"
#include "src/cli/workloads.h"

#define AT(field) .offset = offsetof(options, field)

enum { IMAGING = MAP | VIEW };

// clang-format off
const option option_table[] = {
    {.help = "Output"},
    {"output", "FILE", IMAGING | SIMULATE, NULL, "or -o; may repeat, up to 16 times",
     read_output, .expected = "a file name, at most 16 times", .is_path = true, .is_unstored = true},
    {"json", NULL, MAP | BENCH, NULL, "print JSON in place of a table",
     read_switch, AT(is_json), .is_unstored = true},
    {"peaks", "N", IMAGING, "8", "list and mark at most this many peaks",
     read_integer, AT(max_peaks), 0, MAX_PEAKS},

    {.help = "Array"},
    {"array", "NAME|FILE", IMAGING | SIMULATE | BENCH, NULL,
     "uma16, uma8, respeaker4, matrix-creator, spiral:32:0.3, ring:8:0.1, grid:4x4:0.042, or a "
     "text file with x, y and z of a microphone on each line",
     read_text, AT(array.name), .is_path = true},
    {"unit", "m|cm|mm", IMAGING | SIMULATE | BENCH, NULL, "of the array's file or shape", .read = read_unit},
    {"mirror", NULL, IMAGING | SIMULATE, NULL, "negate x, for an array drawn from the front",
     read_switch, AT(array.mirror)},
    {"rotate", "DEG", IMAGING | SIMULATE, "0", "then turn the array from x towards y",
     read_degrees, AT(array.rotate_rad), -360, 360},
    {"channels", "LIST", IMAGING | SIMULATE, NULL, "the channel of each microphone, such as 2-5",
     read_channels, AT(channels), .expected = "up to 1024 channels, counted from 1, such as 2-5 or 4,3,1-2"},
    {"exclude", "LIST", IMAGING, NULL, "leave these channels out, such as 3,7",
     read_channels, AT(excluded), .expected = "channels counted from 1, such as 3,7 or 9-12, or none"},

    {.help = "Level and time"},
    {"gain", "PA", IMAGING, NULL, "pascals at sample value 1: levels are then dB SPL, not dB FS",
     read_number, AT(gain_pa), 1e-9, 1e9},
    {"start", "S", IMAGING, "0", "where in the input to begin",
     read_number, AT(start_s), 0, 1e9},
    {"duration", "S", IMAGING | SIMULATE, NULL, "of the sound [the rest of the input; simulate: 2]",
     read_number, AT(duration_s), 1e-6, 1e9},
    {"fps", "N", VIEW, "60", "frames a second",
     read_number, AT(fps), 1, 1000},
    {"average", "S", VIEW, "0.125", "the running average's time constant",
     read_number, AT(config.average_s), 1e-6, 3600},
    {"loop", NULL, VIEW, NULL, "start again at the end",
     read_switch, AT(loops), .is_unstored = true},

    {.help = "Band"},
    {"band", "BAND", IMAGING, "useful",
     "LOW:HIGH, third:F, octave:F or line:F, in Hz; useful follows from the array's aperture "
     "and spacing",
     read_band, .expected = "LOW:HIGH, third:F, octave:F or line:F, such as 2k:5k or third:4000"},
    {"block", "N", IMAGING, "1024", "samples in one FFT",
     read_integer, AT(config.block), BC_MIN_BLOCK, BC_MAX_BLOCK},
    {"window", "hann|hamming|blackman|rect", IMAGING, "hann", "the taper of a block",
     read_choice, AT(config.window)},
    {"overlap", "SHARE", IMAGING, "0.5", "of one block with the next",
     read_number, AT(config.overlap), .expected = "a fraction from 0 to below 1, such as 0.5"},

    {.help = "Focus"},
    {"size", "WxH", IMAGING | BENCH, "640x480", "of the map, in pixels",
     read_size, .expected = "WIDTHxHEIGHT, such as 640x480"},
    {"fov", "DEG", IMAGING, "60", "a flat view of this horizontal angle",
     read_fov, AT(config.fov_rad), .expected = "an angle in degrees, such as 60"},
    {"distance", "M", IMAGING, "2", "of the view, the plane or the sphere",
     read_number, AT(config.distance_m), .expected = "a distance in metres, such as 1.5"},
    {"plane", "X0:X1,Y0:Y1,Z", IMAGING, NULL, "or this rectangle, in metres", .read = read_plane},
    {"sphere", NULL, IMAGING, NULL, "or every direction", .read = read_sphere},

    {.help = "Air"},
    {"speed", "M/S", IMAGING | SIMULATE, "343", "of sound",
     read_number, AT(config.speed_m_s), BC_MIN_SPEED_M_S, BC_MAX_SPEED_M_S},
    {"flow", "MX,MY,MZ", IMAGING | SIMULATE, "0,0,0", "a uniform flow's Mach vector", .read = read_flow},

    {.help = "Method"},
    {"method", "das", IMAGING, "das", "delay and sum",
     read_choice, AT(method)},
    {"steering", "level|location|classic|inverse", IMAGING, "level",
     "level shows what a source causes at the origin; location has its maximum exactly at the source",
     read_choice, AT(config.steering)},
    {"diagonal", "remove|keep", IMAGING, "remove", "removing it drops each microphone's own noise",
     .read = read_diagonal},
    {"clip", "band|bin", IMAGING, "band", "zero negative powers after the band's sum, or before",
     read_choice, AT(config.clip)},

    {.help = "Picture"},
    {"range", "DB", IMAGING, "10", "how far below the top colours and peaks reach",
     read_number, AT(range_db), 0.1, 200},
    {"max", "DB", IMAGING, NULL, "the top of the colour scale [the map's peak]",
     read_number, AT(max_db), -300, 300},
    {"floor", "DB", IMAGING, NULL, "nothing quieter is drawn or listed",
     read_number, AT(floor_db), -300, 300},
    {"colormap", COLORMAP_NAMES, IMAGING, "inferno", "the colours",
     read_choice, AT(colormap)},
    {"bare", NULL, IMAGING, NULL, "the map's pixels alone",
     read_switch, AT(is_bare)},

    {.help = "Scene"},
    {"source", "SPEC", SIMULATE, NULL,
     "X,Y,Z[,level=DB][,tone=HZ][,to=X:Y:Z]: white noise or a tone, of 70 dB at the origin unless "
     "told; may repeat",
     read_source, .expected = "X,Y,Z[,level=DB][,tone=HZ][,to=X:Y:Z], at most 64 times"},
    {"rate", "HZ", SIMULATE, "48000", "samples a second",
     read_frequency, AT(scene.rate_hz), 1, BC_MAX_RATE_HZ, .expected = "a whole number from 1 to 768000"},
    {"noise", "DB", SIMULATE, NULL, "each microphone's own white noise",
     read_number, AT(scene.noise_db), -300, 200},
    {"seed", "N", SIMULATE, "1", "the same seed gives the same noise",
     read_seed, .least = 0, .most = 1e15, .expected = "a whole number from 0 to 1e15"},

    {.help = "Rows"},
    {"workload", WORKLOAD_NAMES, BENCH, NULL, "only this one",
     read_choice, AT(workload)},
    {"stage", STAGE_NAMES, BENCH, NULL, "only this one",
     read_choice, AT(stage)},
    {"variant", VARIANT_NAMES, BENCH, NULL, "only this one",
     read_choice, AT(variant)},

    {.help = "Engine"},
    {"backend", "auto|cuda|cpu|reference", IMAGING | BENCH, "auto", "auto is cuda where it works",
     read_choice, AT(config.backend)},
    {"exact", NULL, IMAGING, NULL,
     "steer at every pixel, not at a lattice that is within 1e-4 of it [on for map on cuda]",
     .read = read_exact},
    {"precision", "float|half", IMAGING, "float", "half uses tensor cores, with --exact",
     read_choice, AT(config.precision)},
    {"threads", "N", IMAGING | BENCH, NULL, "of the cpu back end [every core]",
     read_integer, AT(config.n_threads), 0, 1024, .is_unstored = true},
};
// clang-format on

const int n_option_rows = sizeof option_table / sizeof *option_table;
_Static_assert(sizeof option_table / sizeof *option_table <= MAX_OPTIONS, "raise MAX_OPTIONS");
