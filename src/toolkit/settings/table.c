#include "src/toolkit/settings/table.h"

#include "display/draw/colormap.h"

#include <math.h>
#include <string.h>

// clang-format off
#define ABOUT(name, form, fallback, help) {sizeof(bc_setting), name, form, fallback, help}
#define ABOUT_EACH(name, form, help) {sizeof(bc_setting), name, form, NULL, help, true}
#define AT(field) offsetof(settings, field), sizeof((settings){0}.field)

/* Files are written in this order, so a setting that undoes another stands before it. */
const setting_row setting_table[] = {
    {ABOUT(NULL, NULL, NULL, "Output")},
    {ABOUT_EACH("output", "FILE",
     "write this file, or for watch and serve this folder; -o is short for it, and it may repeat up to 16 times"),
     MAP | VIEWING | VIDEO | SPECTRUM | LISTEN | RECORD | CALIBRATE | ARRAY | SIMULATE | WATCH | REPORT, &as_output, AT(outputs),
     .expected = "a file name, at most 16 times", .is_path = true, .is_unstored = true},
    {ABOUT("json", NULL, NULL, "print JSON in place of a table"),
     MAP | CHECK_SETUP | ARRAY | BENCH, &as_switch, AT(is_json), .is_unstored = true},
    {ABOUT("csv", NULL, NULL, "a row for each peak, in place of a JSON line for each frame"),
     TRACK, &as_switch, AT(is_csv), .is_unstored = true},
    {ABOUT("peaks", "N", "8", "list and mark at most this many peaks"),
     PICTURING | TRACK, &as_integer, AT(max_peaks), FOLLOWS_BY_DRAWING, .least = 0, .most = MAX_PEAKS},
    {ABOUT("save-csm", "FILE.npy", NULL, "write the band's cross-spectral matrices"),
     MAP, &as_text, AT(csm_output), .is_path = true, .is_unstored = true},

    {ABOUT(NULL, NULL, NULL, "Points and regions")},
    {ABOUT_EACH("region", "[NAME=]X0:X1,Y0:Y1[,Z0:Z1]",
     "a rectangle in metres on the focus plane, or a box among --volume or --points; or circle:X,Y,R "
     "or poly:X,Y:X,Y:X,Y...; in azimuth and elevation if it ends in deg; may repeat. map outlines it "
     "and prints its level, but passes over it in option files"),
     AVERAGING, &as_region, AT(areas), .not_from_files = MAP,
     .expected = "[NAME=]X0:X1,Y0:Y1 with the lower bounds first, such as fan=0.1:0.4,-0.2:0.1 or 5:15,0:10deg; or "
     "X0:X1,Y0:Y1,Z0:Z1, circle:X,Y,R with R above 0, or poly:X,Y:X,Y:X,Y with up to 256 corners; at most 32 times"},
    {ABOUT_EACH("at", "[NAME=]X,Y[,Z]",
     "a point in metres on the focus plane, or with Z in space; or in azimuth and elevation if it ends in deg"),
     SPECTRUM | LISTEN, &as_point, AT(areas), .expected = "[NAME=]X,Y such as fan=0.2,0.1 or 10,5deg, or X,Y,Z; at most 32 times"},
    {ABOUT("integration", "lobe|power", "lobe",
     "of a region by das: lobe gives its loudest source, and power all its sources, such as an edge"),
     AVERAGING | VIEW, &as_choice, AT(integration), FOLLOWS_BY_DRAWING},
    {ABOUT("microphones", NULL, NULL, "add a last column: the microphones' mean level"),
     SPECTRUM, &as_switch, AT(adds_microphones)},
    {ABOUT("aim", "X,Y,Z", NULL, "roughly where the one source is, in metres: finds a mirrored or turned array"),
     CHECK_SETUP, &as_aim, AT(aim_m)},
    {ABOUT("resolution", "line|third", "line", "a row for each bin, or for each third octave"),
     SPECTRUM, &as_choice, AT(resolution)},

    {ABOUT(NULL, NULL, NULL, "Sound")},
    {ABOUT("rate", "HZ", "48000", "samples a second: asked of a card, simulated, or of a .npy, .mat or HDF5 file that states none"),
     LISTENING | SIMULATE, &as_frequency, AT(rate_hz), .least = 1, .most = BC_MAX_RATE_HZ},
    {ABOUT("raw", "KIND:CHANNELS:RATE", NULL,
     "the input is bare samples, such as s32le:16:48000; s24le has three bytes"),
     READING, &as_raw, AT(raw),
     .expected = "KIND:CHANNELS:RATE such as s32le:16:48000, where KIND is " PACKING_NAMES},
    {ABOUT("frequencies", "F1,F2,...", NULL,
     "of the matrices in a .npy or .mat input; or FIRST:LAST where they are evenly spaced"),
     AVERAGING, &as_text, AT(frequencies)},

    {ABOUT(NULL, NULL, NULL, "Array")},
    {ABOUT("array", "NAME|FILE", NULL,
     "uma16, uma8, respeaker4, matrix-creator, spiral:32:0.3, ring:8:0.1, grid:4x4:0.042, or a "
     "file: x, y and z of a microphone on each line, .npy, .mat, JSON, Acoular's or HARK's XML, or an ODAS configuration"),
     RIGGED | ARRAY | SIMULATE | BENCH, &as_text, AT(array), .is_path = true},
    {ABOUT("unit", "m|cm|mm|in|ft", NULL, "of the array's file or shape"),
     RIGGED | ARRAY | SIMULATE | BENCH, &as_choice, AT(unit)},
    {ABOUT("centre", NULL, NULL, "move the middle of the array to the origin"),
     RIGGED | ARRAY | SIMULATE, &as_switch, AT(is_centred)},
    {ABOUT("mirror", NULL, NULL, "negate x, for an array drawn from the front"),
     RIGGED | ARRAY | SIMULATE, &as_switch, AT(is_mirrored)},
    {ABOUT("rotate", "DEG", NULL, "then turn the array from x towards y"),
     RIGGED | ARRAY | SIMULATE, &as_number, AT(rotate_deg), .least = -360, .most = 360},
    {ABOUT("tilt", "DEG", NULL, "then tip it back: 90 lays it level, facing up"),
     RIGGED | ARRAY | SIMULATE, &as_number, AT(tilt_deg), .least = -360, .most = 360},
    {ABOUT("channels", "LIST", NULL, "the channel of each microphone, such as 2-5"),
     LISTENING | ARRAY | SIMULATE, &as_channels, AT(channels),
     .expected = "up to 1024 channels, counted from 1, such as 2-5 or 4,3,1-2"},
    {ABOUT("exclude", "LIST", NULL, "leave these channels out, such as 3,7"),
     LISTENING, &as_channels, AT(excluded), .expected = "channels counted from 1, such as 3,7 or 9-12, or none"},
    {ABOUT("invert", "LIST", NULL, "these channels are wired the wrong way round"),
     RIGGED, &as_channels, AT(inverted), .expected = "channels counted from 1, such as 3,7 or 9-12, or none"},
    {ABOUT("keep-bad-channels", NULL, NULL, "do not leave out those that seem dead or noisy"),
     FOCUSING, &as_switch, AT(keeps_bad_channels)},

    {ABOUT(NULL, NULL, NULL, "Level and time")},
    {ABOUT("gain", "PA", NULL, "pascals at sample value 1: levels are then dB SPL, not dB FS"),
     LISTENING, &as_number, AT(gain_pa), .least = 1e-9, .most = 1e9},
    {ABOUT("calibration", "FILE", NULL, "a further factor for each channel, as text or Acoular's XML; or none"),
     RIGGED, &as_text, AT(calibration), .is_path = true},
    {ABOUT("level", "DB", "94", "of the calibrator, in dB SPL"),
     CALIBRATE, &as_number, AT(calibrator_db), .least = 40, .most = 180},
    {ABOUT("weighting", WEIGHTING_NAMES, "none", "A or C as in IEC 61672; phat keeps only the phase"),
     IMAGING, &as_choice, AT(config.weighting), FOLLOWS_BY_MAPPING},
    {ABOUT("reference-distance", "M", NULL, "give the levels that a source causes at this distance from it, not at the origin; or none"),
     IMAGING, &as_number_or_none, AT(reference_m), FOLLOWS_BY_MAPPING, .least = 1e-3, .most = 1e5},
    {ABOUT("start", "S", "0", "where in the input to begin"),
     READING, &as_number, AT(start_s), .least = 0, .most = 1e9},
    {ABOUT("duration", "S", NULL, "of the sound [the rest of the input; simulate: 2; check of a card: 3]"),
     READING | SIMULATE, &as_number, AT(duration_s), .least = 1e-6, .most = 1e9},
    {ABOUT("fps", "N", NULL, "frames a second [view: 60; else 30]"),
     MOVING, &as_number, AT(fps), .least = 1, .most = MAX_FPS},
    {ABOUT("average", "S", "0.125", "the running average's time constant"),
     MOVING | IMAGER, &as_number, AT(config.average_s), FOLLOWS_BY_MAPPING, .least = 1e-6, .most = 3600},
    {ABOUT("slow", "N", NULL, "stretch time N-fold, sound too; the default --average and --overlap follow"),
     VIDEO, &as_number, AT(slow), .least = 1, .most = 100},
    {ABOUT("loop", NULL, NULL, "start again at the end"),
     VIEWING, &as_switch, AT(loops), FOLLOWS_BY_DRAWING, .is_unstored = true},

    {ABOUT(NULL, NULL, NULL, "Band")},
    {ABOUT("band", "LOW:HIGH", "useful",
     "in Hz; or third:F, octave:F, line:F, or useful, which follows from the array's aperture "
     "and spacing. listen plays all unless it is given, and passes over it in option files"),
     IMAGING | LISTEN, &as_band, AT(band), FOLLOWS_BY_MAPPING, .not_from_files = LISTEN, .expected = "LOW:HIGH, third:F, octave:F or line:F, such as 2k:5k or third:4000"},
    {ABOUT("shift", NULL, NULL, "move the band's lower edge down to 500 Hz, so that ultrasound can be heard, and write 48 kHz"),
     LISTEN, &as_switch, AT(shifts)},
    {ABOUT("bands", "none|third|octave", NULL, "a map for each third octave or octave whose middle lies in the band"),
     MAP, &as_choice, AT(bands)},
    {ABOUT("block", "N", "1024", "samples in one FFT; watch takes about 5 ms unless told"),
     IMAGING, &as_integer, AT(config.block), .least = BC_MIN_BLOCK, .most = BC_MAX_BLOCK},
    {ABOUT("window", "hann|hamming|blackman|rect", "hann", "the taper of a block"),
     IMAGING, &as_choice, AT(config.window), FOLLOWS_BY_MAPPING},
    {ABOUT("overlap", "SHARE", "0.5", "of one block with the next"),
     IMAGING, &as_number, AT(config.overlap), FOLLOWS_BY_MAPPING, .expected = "a fraction from 0 to below 1, such as 0.5"},

    {ABOUT(NULL, NULL, NULL, "Hunting")},
    {ABOUT("subtract", "FILE", NULL, "take away this baseline: a recording or matrices of the steady sound, through the same array; or none"),
     IMAGING & ~WATCH, &as_text, AT(subtract), FOLLOWS_BY_MAPPING, .is_path = true},
    {ABOUT("new", "S", NULL, "show only what is new: take away the average of so many seconds before; or none"),
     MOVING | IMAGER, &as_number_or_off, AT(config.new_s), FOLLOWS_BY_MAPPING, .least = 1e-3, .most = 3600,
     .expected = "a time from 0.001 to 3600 s, such as 2, or none"},
    {ABOUT("echoes", NULL, NULL, "mark each peak whose sound is a later copy of a louder one's"),
     (PICTURING & ~WATCH) | TRACK, &as_switch, AT(seeks_echoes)},
    {ABOUT("trigger", "DB", NULL, "an event is a rise of so much [2, or more where the steady sound scatters]"),
     WATCH | VIEWING, &as_number, AT(trigger_db), .least = 0.1, .most = 200},
    {ABOUT("before", "S", "1", "of sound to keep before each event"),
     WATCH, &as_number, AT(before_s), .least = 0, .most = 60},
    {ABOUT("after", "S", "1", "and after it"),
     WATCH, &as_number, AT(after_s), .least = 0, .most = 60},
    {ABOUT("keep", "SIZE", "2G", "the oldest takes are removed, so that the folder stays under so many bytes"),
     WATCH | SERVE, &as_bytes, AT(keep_bytes), .least = 1e6, .most = 1e15, .is_unstored = true,
     .expected = "a size of at least 1M, such as 500M or 2G"},
    {ABOUT("note", "TEXT", NULL, "is stored in the PNG, for report"),
     MAP | VIEWING | IMAGER, &as_line, AT(note), FOLLOWS_BY_DRAWING, .most = MAX_NOTE_BYTES, .is_unstored = true,
     .expected = "one line of at most 500 bytes"},

    {ABOUT(NULL, NULL, NULL, "Talkers")},
    {ABOUT("talkers", NULL, NULL, "in place of the map's peaks, follow up to four people who speak; a level array needs --tilt 90"),
     TRACK | VIEWING | IMAGER, &as_switch, AT(follows_talkers)},
    {ABOUT("sounds", "FOLDER", NULL, "write each talker's voice alone, as ID.wav"),
     TRACK, &as_text, AT(sounds), .is_path = true, .is_unstored = true},
    {ABOUT("stream", "PATH", NULL, "write the voices as they come to a file or a named pipe: four channels of f32le, one for each slot"),
     TRACK, &as_text, AT(stream), .is_path = true, .is_unstored = true},

    {ABOUT(NULL, NULL, NULL, "Focus")},
    {ABOUT("size", "WxH[xD]", "640x480", "of the map, in pixels; a volume has 64x48x32 unless told"),
     IMAGING | BENCH | SELFTEST, &as_size, AT(size), .expected = "WIDTHxHEIGHT, such as 640x480, or WIDTHxHEIGHTxDEPTH for a volume"},
    {ABOUT("fov", "DEG", "60", "a flat view of this horizontal angle"),
     IMAGING | RECORD, &as_fov, AT(fov_deg), FOLLOWS_BY_MAPPING, .expected = "an angle in degrees, such as 60"},
    {ABOUT("plane", "X0:X1,Y0:Y1,Z", NULL, "in place of a view, this rectangle, in metres"),
     FOCUSING, &as_plane, AT(plane), FOLLOWS_BY_MAPPING},
    {ABOUT("corners", "X,Y,Z:X,Y,Z:X,Y,Z", NULL, "or any flat map, by its top left, top right and bottom left pixels"),
     FOCUSING, &as_corners, AT(corners), FOLLOWS_BY_MAPPING},
    {ABOUT("volume", "X0:X1,Y0:Y1,Z0:Z1", NULL, "or this box; --steering location finds depths in it"),
     SOLID, &as_volume, AT(volume)},
    {ABOUT("points", "FILE", NULL, "or these points: a table or a .npy of x, y and z"),
     SOLID, &as_points, AT(points), .is_path = true},
    {ABOUT("distance", "M|auto", "2", "of the view, the plane or the sphere; auto finds that of the loudest source"),
     FOCUSING, &as_distance, AT(distance), FOLLOWS_BY_MAPPING, .expected = "a distance in metres, such as 1.5, or auto"},
    {ABOUT("sphere", NULL, NULL, "in place of a view, every direction"),
     FOCUSING, &as_switch, AT(is_sphere), FOLLOWS_BY_MAPPING},

    {ABOUT(NULL, NULL, NULL, "Air")},
    {ABOUT("speed", "M/S", "343", "of sound"),
     FOCUSING | CHECK_SETUP | ARRAY | SIMULATE, &as_speed, AT(config.speed_m_s), FOLLOWS_BY_MAPPING, .least = BC_MIN_SPEED_M_S, .most = BC_MAX_SPEED_M_S},
    {ABOUT("temperature", "C", NULL, "in place of --speed, that in dry air of so many degrees Celsius"),
     FOCUSING | CHECK_SETUP | ARRAY | SIMULATE, &as_number, AT(temperature_c), FOLLOWS_BY_MAPPING, .least = -100, .most = 150},
    {ABOUT("flow", "MX,MY,MZ", "0,0,0", "a uniform flow's Mach vector"),
     FOCUSING | SIMULATE, &as_numbers, AT(config.mach), FOLLOWS_BY_MAPPING},
    {ABOUT("shear-layer", "Z", NULL, "the flow lies only beyond this z, as in an open jet, and the array in still air; or none"),
     FOCUSING | SIMULATE, &as_number_or_none, AT(shear_layer_m), FOLLOWS_BY_MAPPING, .expected = "a z in metres, such as 0.8, or none"},
    {ABOUT("travel-times", "FILE.npy", NULL, "seconds from each point of the map to each microphone, by any model of the air; or none"),
     IMAGING, &as_text, AT(travel_times), .is_path = true},
    {ABOUT("humidity", "PERCENT", NULL, "with --reference-distance, allow for the air's absorption, at --temperature or 20 C; or none"),
     IMAGING, &as_number_or_none, AT(humidity_percent), FOLLOWS_BY_MAPPING, .least = 0, .most = 100},

    {ABOUT(NULL, NULL, NULL, "Method")},
    {ABOUT("method", METHOD_NAMES, "das",
     "das is delay and sum; the next three are sharper, and the last four give each source's own level"),
     IMAGING | BENCH, &as_choice, AT(config.method), FOLLOWS_BY_MAPPING},
    {ABOUT("steering", "level|location|classic|inverse", "level",
     "level shows what a source causes at the origin; location has its maximum exactly at the source"),
     IMAGING, &as_choice, AT(config.steering), FOLLOWS_BY_MAPPING},
    {ABOUT("diagonal", "remove|keep", "remove", "removing it drops each microphone's own noise"),
     IMAGING, &as_choice, AT(keeps_diagonal), FOLLOWS_BY_MAPPING},
    {ABOUT("clip", "band|bin", "band", "das zeroes negative powers after the band's sum, or before"),
     IMAGING, &as_choice, AT(config.clip), FOLLOWS_BY_MAPPING},
    {ABOUT("loading", "SHARE", "0.01", "capon adds this much of the mean power to the diagonal"),
     IMAGING, &as_number, AT(config.loading), FOLLOWS_BY_MAPPING, .expected = "a number such as 0.01"},
    {ABOUT("gamma", "N", "8", "functional's exponent"),
     IMAGING, &as_number, AT(config.gamma), FOLLOWS_BY_MAPPING, .expected = "a number such as 8"},
    {ABOUT("sources", "N", "1", "that music and orthogonal look for in each bin"),
     IMAGING, &as_integer, AT(config.n_sources), FOLLOWS_BY_MAPPING, .least = 1, .most = BC_MAX_MICS},
    {ABOUT("music-weights", "none|eigenvalue", "none", "of the noise's eigenvectors; eigenvalue is Acoular's form"),
     IMAGING, &as_choice, AT(config.music_weights), FOLLOWS_BY_MAPPING},
    {ABOUT("damping", "SHARE", "0.6", "of a source that one step of clean-sc takes away"),
     IMAGING, &as_number, AT(config.damping), FOLLOWS_BY_MAPPING, .expected = "a share such as 0.6"},
    {ABOUT("iterations", "N", NULL, "the most steps of clean-sc [twice the microphones]; the sweeps of damas [100]"),
     IMAGING, &as_integer, AT(config.n_iterations), FOLLOWS_BY_MAPPING, .least = 1, .most = BC_MAX_ITERATIONS},

    {ABOUT(NULL, NULL, NULL, "Picture")},
    {ABOUT("range", "DB", "10", "how far below the top colours and peaks reach"),
     PICTURING | TRACK, &as_number, AT(range_db), FOLLOWS_BY_DRAWING, .least = 0.1, .most = 200},
    {ABOUT("max", "DB", NULL, "the top of the colour scale [the map's peak; video: that of its loud moments]"),
     PICTURING, &as_number, AT(max_db), FOLLOWS_BY_DRAWING, .least = -300, .most = 300},
    {ABOUT("floor", "DB", NULL, "nothing quieter is drawn or listed"),
     PICTURING | TRACK, &as_number, AT(floor_db), FOLLOWS_BY_DRAWING, .least = -300, .most = 300},
    {ABOUT("colormap", COLORMAP_NAMES, "inferno", "the colours"),
     PICTURING, &as_choice, AT(colormap), FOLLOWS_BY_DRAWING},
    {ABOUT("bare", NULL, NULL, "the map's pixels alone"),
     PICTURING & ~SERVE, &as_switch, AT(is_bare)},
    {ABOUT("title", "TEXT", NULL, "above the picture; it may be empty [the input's name]"),
     DRAWING | REPORT, &as_line, AT(title), FOLLOWS_BY_DRAWING, .most = MAX_TITLE_BYTES, .expected = "one line of at most 255 bytes"},
    {ABOUT("picture-warnings", NULL, "on", "--no-picture-warnings leaves the warnings off the picture; they are still printed"),
     DRAWING, &as_switch, AT(draws_warnings), FOLLOWS_BY_DRAWING},
    {ABOUT("contours", "DB", NULL, "draw lines of equal level so far apart, from the top of the scale down; or none"),
     PICTURING, &as_number_or_off, AT(contour_step_db), FOLLOWS_BY_DRAWING, .least = 0.1, .most = 200,
     .expected = "a step from 0.1 to 200 dB, such as 3, or none"},
    {ABOUT("outline", "FILE", NULL,
     "draw a model over the map: x and y in metres on each line, and an empty line between polylines; or none"),
     PICTURING, &as_text, AT(outline), .is_path = true},

    {ABOUT(NULL, NULL, NULL, "Camera")},
    {ABOUT("background", "FILE", NULL, "show the map over a photo or a video; or none"),
     PICTURING, &as_background, AT(background), .is_path = true},
    {ABOUT("camera", "DEVICE", NULL, 
     "show the map over a webcam, a named pipe or a stream; or none. record keeps its video beside the "
     "take. It and map pass over this in option files"),
     VIEWING | WATCH | MAP | RECORD, &as_text, AT(camera), .is_path = true, .not_from_files = MAP | RECORD},
    {ABOUT("opacity", "SHARE", "0.6", "of the map over that picture; the lower half of the range fades away"),
     PICTURING, &as_number, AT(opacity), FOLLOWS_BY_DRAWING, .least = 0, .most = 1},
    {ABOUT("background-start", "S", NULL, "the time in that video at which the input begins; may be negative [0]"),
     PICTURING, &as_number, AT(background_start_s), FOLLOWS_BY_DRAWING, .least = -1e6, .most = 1e6},
    {ABOUT("camera-fov", "DEG", NULL, "the picture's horizontal angle [as --fov]"),
     PICTURING | RECORD, &as_number, AT(camera_fov_deg), FOLLOWS_BY_DRAWING, .least = 1, .most = 179},
    {ABOUT("camera-offset", "X,Y", "0,0", "of the camera from the origin, in metres"),
     PICTURING | RECORD, &as_numbers, AT(camera_offset_m), FOLLOWS_BY_DRAWING},
    {ABOUT("camera-turn", "YAW,PITCH,ROLL", "0,0,0", "in degrees: to the right, up, and from x towards y"),
     PICTURING | RECORD, &as_numbers, AT(camera_turn_deg), FOLLOWS_BY_DRAWING},
    {ABOUT("camera-mirror", NULL, NULL, "the picture is mirrored"),
     PICTURING | RECORD, &as_switch, AT(is_camera_mirrored), FOLLOWS_BY_DRAWING},

    {ABOUT(NULL, NULL, NULL, "Server")},
    {ABOUT("bind", "ADDRESS", "127.0.0.1", "listen there; 0.0.0.0 lets other machines in, over a link that is not encrypted"),
     SERVE, &as_text, AT(bind), .is_unstored = true},
    {ABOUT("port", "N", "8620", "listen on this port; 0 takes a free one"),
     SERVE, &as_integer, AT(port), .least = 0, .most = 65535, .is_unstored = true},
    {ABOUT("token-file", "FILE", NULL, "holds the token, so that the page's URL stays; it is made if it is missing [a new token at each start]"),
     SERVE, &as_text, AT(token_file), .is_path = true, .is_unstored = true},
    {ABOUT("origin", "URL", NULL, "the address at which a proxy shows the page, such as https://cam.example.org"),
     SERVE, &as_text, AT(origin), .is_unstored = true},

    {ABOUT(NULL, NULL, NULL, "Scene")},
    {ABOUT_EACH("source", "SPEC",
     "X,Y,Z[,level=DB][,tone=HZ][,to=X:Y:Z]: white noise or a tone, of 70 dB at the origin unless "
     "told; may repeat"),
     SIMULATE, &as_source, AT(sources), .expected = "X,Y,Z[,level=DB][,tone=HZ][,to=X:Y:Z], at most 64 times"},
    {ABOUT("noise", "DB", NULL, "each microphone's own white noise"),
     SIMULATE, &as_number, AT(noise_db), .least = -300, .most = 200},
    {ABOUT("seed", "N", "1", "the same seed gives the same noise"),
     SIMULATE, &as_whole_number, AT(seed), .least = 0, .most = 1e15, .expected = "a whole number from 0 to 1e15"},

    {ABOUT(NULL, NULL, NULL, "Benchmark rows")},
    {ABOUT("workload", WORKLOAD_NAMES, NULL, "only this one"),
     BENCH, &as_choice, AT(workload)},
    {ABOUT("stage", STAGE_NAMES, NULL, "only this one"),
     BENCH, &as_choice, AT(stage)},
    {ABOUT("variant", VARIANT_NAMES, NULL, "only this one"),
     BENCH, &as_choice, AT(variant)},

    {ABOUT(NULL, NULL, NULL, "Engine")},
    {ABOUT("backend", BACKEND_NAMES, "auto",
     "auto is cuda where it works, except for short work; for selftest, every one"),
     IMAGING | CHECK_SETUP | BENCH | SELFTEST, &as_choice, AT(config.backend)},
    {ABOUT("exact", NULL, NULL,
     "steer at every pixel, not at a lattice that gives the same map sooner [on for map on cuda]"),
     IMAGING, &as_exact, AT(config.sampling), FOLLOWS_BY_MAPPING},
    {ABOUT("precision", "float|half", "float", "half steers matrices on tensor cores, for das with --exact"),
     IMAGING, &as_choice, AT(config.precision), FOLLOWS_BY_MAPPING},
    {ABOUT("threads", "N", NULL, "of the cpu back end [OMP_NUM_THREADS, or every core]"),
     IMAGING | CHECK_SETUP | BENCH | SELFTEST, &as_integer, AT(config.n_threads), .least = 0, .most = 1024, .is_unstored = true},
    {ABOUT("act-as-nano", NULL, NULL,
     "for tests: force a Jetson Nano's path on any GPU, with mapped memory that the CPU does not "
     "cache, small tiles, short launches and no graphs"),
     IMAGING | CHECK_SETUP | BENCH | SELFTEST, &as_switch, AT(acts_as_nano), .is_unstored = true},
};
// clang-format on

const int n_setting_rows = sizeof setting_table / sizeof *setting_table;
_Static_assert(sizeof setting_table / sizeof *setting_table <= MAX_ROWS, "raise MAX_ROWS");

const bc_setting *bc_setting_describe(int index)
{
    return index >= 0 && index < n_setting_rows ? &setting_table[index].facts : NULL;
}

bool bc_setting_applies(const char *name, const char *command)
{
    const setting_row *row = name ? table_find(name, strlen(name)) : NULL;
    if (!row || !command)
        return row != NULL;
    const int index = text_find_choice(COMMAND_NAMES, command);
    return index >= 0 && row->commands >> index & 1;
}

const setting_row *table_find(const char *name, size_t length)
{
    for (int i = 0; i < n_setting_rows; i++) {
        const char *known = setting_table[i].facts.name;
        if (known && strlen(known) == length && strncmp(known, name, length) == 0)
            return &setting_table[i];
    }
    return NULL;
}

/* What a field holds while nothing gives it a value, as in a command that lacks its setting. */
static void fill_blank(settings *set)
{
    memset(set, 0, sizeof *set);
    bc_config_init(&set->config, sizeof set->config);
    set->commands = ~0U;
    set->size[0] = set->config.width;
    set->size[1] = set->config.height;
    set->fov_deg = 60;
    set->distance.m = set->config.distance_m;
    set->duration_s = INFINITY;
    set->temperature_c = set->shear_layer_m = set->humidity_percent = set->reference_m = NAN;
    set->range_db = 10;
    set->slow = 1;
    set->max_db = set->floor_db = set->noise_db = -INFINITY;
    set->unit = set->workload = set->stage = set->variant = -1;
}

void table_fill_defaults(settings *set)
{
    fill_blank(set);
    for (const setting_row *row = setting_table; row < setting_table + n_setting_rows; row++)
        if (row->facts.fallback)
            row->kind->read(row, row->facts.fallback, set);
}

/* Regions and points share a list, which keeps their order. */
static void remove_areas(area_list *areas, bool are_points, bool only_from_files)
{
    const area_list before = *areas;
    memset(areas, 0, sizeof *areas);
    for (int i = 0; i < before.count; i++)
        if ((before.items[i].shape == AREA_POINT) != are_points ||
            (only_from_files && !before.items[i].is_from_file))
            areas->items[areas->count++] = before.items[i];
}

static void reset_field(settings *to, const settings *from, const setting_row *row)
{
    if (row->offset == offsetof(settings, areas))
        remove_areas(&to->areas, row->kind == &as_point, false);
    else
        memcpy((char *)to + row->offset, (const char *)from + row->offset, row->size);
    to->is_given[row - setting_table] = to->is_typed[row - setting_table] = false;
    to->is_from_file[row - setting_table] = false;
}

void table_reset(settings *set, const setting_row *row)
{
    settings defaults;
    table_fill_defaults(&defaults);
    reset_field(set, &defaults, row);
}

void table_copy(settings *to, const settings *from, const setting_row *row)
{
    reset_field(to, from, row);
    to->is_given[row - setting_table] = from->is_given[row - setting_table];
}

void table_restrict(settings *set, command_id command)
{
    settings blank;
    fill_blank(&blank);
    for (const setting_row *row = setting_table; row < setting_table + n_setting_rows; row++) {
        const bool is_used = row->commands & command, is_typed_only = row->not_from_files & command;
        if (is_used && is_typed_only && row->kind == &as_region)
            remove_areas(&set->areas, false, true);
        else if (!is_used || (is_typed_only && set->is_from_file[row - setting_table]))
            reset_field(set, &blank, row);
    }
    set->commands = command;
    text_choice(COMMAND_NAMES, __builtin_ctz(command), set->command_name);
}

const char *table_write(const settings *set, const setting_row *row, int index, char *room)
{
    settings blank;
    fill_blank(&blank);
    const void *field = (const char *)set + row->offset;
    const bool has_value = row->facts.fallback || set->is_given[row - setting_table] ||
                           memcmp(field, (const char *)&blank + row->offset, row->size) != 0;
    if (!has_value || (index > 0 && !row->facts.repeats))
        return NULL;
    return row->kind->write(&(value_writing){row, set, field, index, room});
}

bool table_is_same(const settings *one, const settings *other, const setting_row *row)
{
    char rooms[2][VALUE_TEXT_SIZE];
    for (int index = 0;; index++) {
        const char *first = table_write(one, row, index, rooms[0]);
        const char *second = table_write(other, row, index, rooms[1]);
        if (!first || !second || strcmp(first, second) != 0)
            return !first && !second;
    }
}

bool table_has_flag(const bool flags[MAX_ROWS], size_t offset)
{
    for (int i = 0; i < n_setting_rows; i++)
        if (flags[i] && setting_table[i].offset == offset)
            return true;
    return false;
}
