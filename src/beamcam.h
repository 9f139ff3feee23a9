/* libbeamcam: turns multichannel sound into a map of where it comes from.
 *
 * Make an imager from a configuration, push samples, update, and read the map or its peaks.
 * Standing behind the array, x is right, y up and z ahead, in metres; row 0 of a map is its top.
 *
 * One thread at a time may use an imager; different imagers may run on different threads.
 * Pointer arguments are borrowed for the call. A call that fails returns false, NULL or -1 and
 * fills `error`, which must not be NULL. The library neither prints nor exits.
 *
 * Structs begin with their size, and later releases only add fields at the end. The library
 * reads and writes no more than `size` bytes, so a program keeps working without a rebuild.
 * An older library refuses a configuration that sets a field which it does not know.
 * Enums may gain values, also those that the library returns. */
#ifndef BEAMCAM_H
#define BEAMCAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BC_VERSION "1.1.0"
#define BC_VERSION_NUMBER 10100 /* major * 10000 + minor * 100 + patch */

#define BC_API __attribute__((visibility("default")))
#define BC_CHECKED __attribute__((visibility("default"), warn_unused_result))

enum {
    BC_MAX_MICS = 1024, /* and channels */
    BC_MAX_RATE_HZ = 768000,
    BC_MIN_BLOCK = 32,
    BC_MAX_BLOCK = 65536,
    BC_MIN_SPEED_M_S = 100,
    BC_MAX_SPEED_M_S = 10000,
    BC_MAX_SIDE = 4096,                        /* pixels */
    BC_MAX_POINTS = BC_MAX_SIDE * BC_MAX_SIDE, /* of a volume or a list */
    BC_MAX_CORNERS = 256,                      /* of a region */
    BC_MAX_BINS = BC_MAX_BLOCK / 2,
    BC_MAX_ITERATIONS = 10000,
    BC_MIN_NEW_AVERAGES = 4, /* new_s over average_s */
    BC_N_COLOURS = 256
};

typedef enum {
    BC_OK,
    BC_ERROR_SETTING,  /* wrong whatever the sound is */
    BC_ERROR_INPUT,    /* the sound or the array is at fault, or does not fit the settings */
    BC_ERROR_SYSTEM,   /* memory, a GPU, a file */
    BC_ERROR_CANCELLED /* by the caller */
} bc_status;

/* The one struct with no size: it never changes. */
typedef struct {
    bc_status status;
    char message[512]; /* the cause and the remedy; it names settings as the program's options */
} bc_error;

/* A reason to doubt a result. docs/notices.md explains each code. */
typedef struct {
    size_t size;
    const char *code;    /* such as "aliasing"; it is the same in every release */
    const char *text;    /* one sentence, which may change from release to release */
    const char *remedy;  /* options that mend it, such as "--exclude 3"; or "" */
    const int *channels; /* that it is about, from 0 */
    int n_channels;
} bc_notice;

typedef enum { BC_WINDOW_HANN, BC_WINDOW_HAMMING, BC_WINDOW_BLACKMAN, BC_WINDOW_RECT } bc_window;

typedef enum {
    BC_BAND_USEFUL, /* from its aperture and its spacing */
    BC_BAND_RANGE,  /* the bins with band_hz[0] <= f < band_hz[1] */
    BC_BAND_LINE    /* the bin nearest to band_hz[0] */
} bc_band;

typedef enum {
    BC_FOCUS_VIEW,    /* fov_rad wide at z = distance_m, with square pixels */
    BC_FOCUS_PLANE,   /* x_m by y_m at z = distance_m, which may here be 0 or negative */
    BC_FOCUS_SPHERE,  /* every azimuth and elevation at distance_m from the origin */
    BC_FOCUS_CORNERS, /* any flat map, by corners_m */
    BC_FOCUS_VOLUME,  /* x_m by y_m by z_m, in `depth` slices from the lower z on */
    BC_FOCUS_POINTS   /* points_m, as a map of one row */
} bc_focus;

typedef enum {
    BC_STEERING_LEVEL,    /* the level that a source causes at the origin */
    BC_STEERING_LOCATION, /* a maximum exactly at the source, in depth too */
    BC_STEERING_CLASSIC,  /* phase only */
    BC_STEERING_INVERSE
} bc_steering;

/* docs/methods.md says which to use when. */
typedef enum {
    BC_METHOD_DAS, /* delay and sum */
    BC_METHOD_CAPON,
    BC_METHOD_FUNCTIONAL,
    BC_METHOD_MUSIC,      /* its map is a ratio, and no pressure */
    BC_METHOD_ORTHOGONAL, /* these four put each source into single pixels */
    BC_METHOD_CLEAN_SC,
    BC_METHOD_DAMAS,
    BC_METHOD_CMF /* covariance matrix fitting */
} bc_method;

typedef struct {
    size_t size;
    const char *name, *title; /* as --method takes it, and as a caption shows it */
    bool gives_ratios;        /* and no pressures */
    bool finds_points;        /* it puts each source into single pixels */
    char reserved[6];
} bc_method_facts;

/* PHAT keeps only the phase of each cross-spectrum, so its map is a ratio too. */
typedef enum { BC_WEIGHTING_NONE, BC_WEIGHTING_A, BC_WEIGHTING_C, BC_WEIGHTING_PHAT } bc_weighting;

/* How MUSIC counts the noise's eigenvectors: alike, or each by its eigenvalue as Acoular does. */
typedef enum { BC_MUSIC_WEIGHTS_NONE, BC_MUSIC_WEIGHTS_EIGENVALUE } bc_music_weights;

/* Where negative powers, which removing the diagonal allows, become 0. */
typedef enum { BC_CLIP_BAND, BC_CLIP_BIN } bc_clip;

typedef enum { BC_BACKEND_AUTO, BC_BACKEND_CUDA, BC_BACKEND_CPU, BC_BACKEND_REFERENCE } bc_backend;

typedef enum {
    BC_SAMPLING_AUTO,   /* the lattice, except for average_s = 0 on CUDA */
    BC_SAMPLING_EXACT,  /* steer at every pixel */
    BC_SAMPLING_LATTICE /* steer at a few points and interpolate, wherever that is cheaper */
} bc_sampling;

typedef enum {
    BC_PRECISION_FLOAT,
    BC_PRECISION_HALF,         /* das on tensor cores; where there are none, float with a warning */
    BC_PRECISION_HALF_UNPADDED /* slower, with bank conflicts: for benchmarks */
} bc_precision;

/* How delay and sum adds up a band. docs/speed.md compares them. */
typedef enum {
    BC_KERNEL_AUTO,   /* whichever is cheaper */
    BC_KERNEL_MATRIX, /* bin by bin */
    BC_KERNEL_LOOKUP  /* from each pair's cross-correlation, wherever that can serve */
} bc_kernel;

/* The cross-spectral matrices of a sound to take away. They must hold every bin of the band and
 * every microphone in use, and may hold more. */
typedef struct {
    size_t size;
    int n_bins, n_mics;
    const double *frequencies_hz; /* [n_bins], rising */
    const int *mics;       /* [n_mics]: their places in positions_m; NULL if they are in order */
    const float *matrices; /* as bc_imager_csm gives them, so with the gains */
    int64_t n_blocks;      /* that they stand for; 0 counts as the sound's own */
} bc_baseline;

/* Defaults are in brackets. docs/maths.md defines the terms. */
typedef struct {
    size_t size;

    int n_mics;                /* 2 to BC_MAX_MICS */
    const double *positions_m; /* x, y, z of each microphone */
    const double *gains;       /* for each microphone, on its samples; 0 leaves it out [NULL: 1] */
    const int *channels;       /* of each microphone, from 0 [NULL: in order] */
    int n_channels;            /* in a frame of samples; must be n_mics where channels is NULL */
    double rate_hz;

    int block;         /* samples in one FFT [1024] */
    bc_window window;  /* [Hann] */
    double overlap;    /* from 0 to below 1 [0.5] */
    double average_s;  /* a running average's time constant [0: all the sound counts alike] */
    bc_band band;      /* [useful] */
    double band_hz[2]; /* ignored unless `band` is BC_BAND_RANGE or BC_BAND_LINE */

    bc_focus focus;        /* [view] */
    int width, height;     /* 1 to BC_MAX_SIDE [640, 480] */
    double fov_rad;        /* horizontal, below pi [60 degrees] */
    double distance_m;     /* [2] */
    double x_m[2], y_m[2]; /* lower bound first; the outer pixels lie on the bounds */

    double speed_m_s; /* [343] */
    double mach[3];   /* a uniform flow, of length below 1 [none] */

    /* With these, the imager takes no samples, only matrices through bc_imager_set_csm, and needs
     * no rate. The band chooses among them, and never takes 0 Hz. */
    const double *frequencies_hz; /* rising [NULL] */
    int n_frequencies;            /* 1 to BC_MAX_BINS */

    bc_weighting weighting; /* [none] */
    bc_method method;       /* [das] */
    bc_steering steering;   /* [level] */
    bool remove_diagonal;   /* Capon, functional and MUSIC always keep it [true] */
    bool keep_matrices;     /* of a running average, for bc_imager_csm; it costs time [false] */
    bc_clip clip;           /* of das [band] */
    double loading;         /* of Capon: 0 or more [0.01] */
    double gamma;           /* of functional: 1 to 100 [8] */
    double damping;         /* of CLEAN-SC: above 0, up to 1 [0.6] */
    int n_sources;          /* of MUSIC and orthogonal [1] */
    int n_iterations;       /* [0: twice the microphones for CLEAN-SC, and 100 for DAMAS] */

    bc_backend backend;     /* [auto: CUDA where it works and pays] */
    bc_sampling sampling;   /* [auto] */
    bc_precision precision; /* [float] */
    int n_threads;          /* on the CPU [0: OMP_NUM_THREADS, or every core] */

    /* Since 1.1. */
    bc_music_weights music_weights; /* [none] */
    bc_kernel kernel;               /* [auto] */
    /* While one call works on the CPU for over 0.2 s, this is asked about 20 times a second, on the
     * caller's thread; it must not use the imager. Returning false ends that call with
     * BC_ERROR_CANCELLED. A cancelled update leaves no map, and the next one is whole again. The
     * context is kept until the next configure. [NULL] */
    bool (*keep_going)(void *context);
    void *keep_going_context;
    /* Starting CUDA takes longer than a short job does on the CPU. So BC_BACKEND_AUTO weighs the
     * frames that will be pushed, and the updates that will be made. [0: not known, so many] */
    int64_t n_expected_frames, n_expected_updates;

    double corners_m[3][3]; /* the top left, the top right and the bottom left pixel */
    double z_m[2];          /* of a volume, as x_m and y_m */
    const double *points_m; /* x, y, z of each */
    int n_points;           /* 1 to BC_MAX_POINTS */
    int depth;              /* of a volume: 1 to BC_MAX_SIDE */

    /* From each pixel to each microphone, [pixels][n_mics]. They give the phases, and straight
     * paths the gains. A beam does not take them. [NULL] */
    const double *travel_times_s;
    /* With has_shear_layer, the flow lies only beyond this z. It must be parallel to that plane. */
    double shear_layer_m;
    /* Unless 0, levels are those that a point source at each pixel causes at this distance. With
     * has_humidity, that allows for the air's absorption. */
    double reference_m;
    double humidity_percent, temperature_c; /* they change only the absorption */
    bool has_shear_layer, has_humidity;
    char reserved[6];

    /* With one of these two, the map is of the sound's matrices less the baseline's, and a peak
     * must exceed the scatter of both. The second takes the average of about so many seconds
     * before, in a running average. An imager that shares another's sound has that one's new_s, or
     * 0. */
    const bc_baseline *baseline; /* [NULL] */
    double new_s;                /* [0] */

    /* Refuses what may need more than this share of the back end's memory. [0: all of it] */
    double memory_share;
} bc_config;

/* How a map becomes colours. Powers are mean squares, in the units of sample times gain. */
typedef struct {
    size_t size;
    double range_db;    /* how far below the top the colours reach; above 0 */
    double top_power;   /* 0 follows the map's peak */
    double floor_power; /* nothing quieter gets a colour */
    /* Entries 1 to 255 span the range evenly in dB. Entry 0 is for what lies below it: make that
     * transparent to lay the map over a photograph. The entries are copied, in any pixel format. */
    uint32_t palette[BC_N_COLOURS];
} bc_scale;

/* One pixel of a map. */
typedef struct {
    size_t size;
    int col, row;
    double x_m, y_m, z_m;
    double azimuth_rad, elevation_rad;
    double power;
    bool edge; /* on the border: a source here may lie outside the view */
    char reserved[7];
    int ghost_of; /* of a peak: the number, from 1, of the one whose lobe it may be; else 0
                   */
    int slice;    /* of a volume. In a list, `col` is the point's index */
} bc_spot;

/* How delay and sum gives a region's level. docs/levels.md defines both. */
typedef enum {
    BC_INTEGRATION_LOBE, /* that of its loudest source */
    BC_INTEGRATION_POWER /* that of all its sources, by source power integration */
} bc_integration;

/* A rectangle of a map's pixels, or the part of it within an outline. */
typedef struct {
    size_t size;
    int first_col, last_col, first_row, last_row;
    /* Since 1.1. */
    int first_slice, last_slice;
    bc_integration integration;
    int n_corners;         /* of the outline: 0, or 3 to BC_MAX_CORNERS */
    const double *corners; /* across and up of each, as in bc_info; in a list, x and y */
    /* Of the outline, in a volume or a list. They may be infinite, and two zeros mean that too.
     * Power integration takes all within the outline and these, whatever the pixels above are. */
    double z_m[2];
    /* Unless 0, power integration has at most so many cells. They may then be four times as wide as
     * usual, and a region that still needs more is refused. */
    int max_cells;
    char reserved[4];
} bc_region;

/* What the configuration came to, and how much has been heard. */
typedef struct {
    size_t size;
    const char *backend,
        *device;          /* the first is "cuda", "cpu" or "reference"; valid like the map */
    bc_sampling sampling; /* exact or lattice */
    bc_precision precision;
    int n_cols, n_rows; /* the points that are steered */
    int n_mics;         /* in use */
    double aperture_m;
    double band_hz[2], useful_band_hz[2];
    double bin_hz;                /* 0 with given frequencies */
    int first_bin, n_bins;        /* counted among the FFT's bins, or among the given frequencies */
    const double *frequencies_hz; /* of those n_bins; valid like the map */
    bc_focus focus;
    int width, height;
    double across[2], up[2]; /* the map's bounds, lower first: metres, or radians on a sphere */
    double distance_m;
    int64_t n_blocks;       /* in the average, as of the last update */
    int64_t n_frames_after; /* pushed or lost by then after the end of the newest block */
    bool is_angular;        /* `across` and `up` are azimuth and elevation */
    bool has_ratios;        /* the map holds no pressures */
    char reserved[2];
    bc_kernel kernel; /* matrix or lookup */
    /* Since 1.1. A list has height 1, its bounds are those of its x, y and z, and its distance is
     * the mean from the origin. A volume's distance is the z of its middle. */
    int depth, n_pixels; /* the first is 1 except in a volume */
    double z_m[2];
    /* A flat map's point is across * axes[0] + up * axes[1] + distance_m * axes[2]. */
    double axes[3][3];
    const double *points_m; /* of a list, or NULL; valid like the map */
} bc_info;

typedef struct bc_imager bc_imager;

/* Of the library that is loaded, which may be later than BC_VERSION. */
BC_API const char *bc_version(void);

/* Fills in the defaults: bc_config_init(&config, sizeof config). The array, n_channels and rate_hz
 * have none. */
BC_API void bc_config_init(bc_config *config, size_t size);

/* NULL past the last method. */
BC_API const bc_method_facts *bc_method_describe(bc_method method);

/* Checks a configuration's array, channels, rate, air and focus, and starts no back end. Fills what
 * `info` says of the array and the focus. Set info->size first. */
BC_CHECKED bool bc_config_check(const bc_config *config, bc_info *info, bc_error *error);

/* Where a point of the focus lies in space. `across` and `up` may lie outside the map's bounds. */
BC_API void bc_info_position(const bc_info *info, double across, double up, double position_m[3]);

/* Fills x, y, z of so many pixels from `first` on. They are counted along the rows, slice by slice.
 */
BC_API void bc_info_pixels(const bc_info *info, int first, int count, double *positions_m);

/* Fills `across` [width] and `up` [height] with where each column and each row lies. */
BC_API void bc_info_axes(const bc_info *info, double *across, double *up);

BC_CHECKED bc_imager *bc_imager_create(const bc_config *config, bc_error *error);
BC_API void bc_imager_destroy(bc_imager *imager); /* accepts NULL */

/* A further imager on the sound that `source` hears, which is transformed only once for both. It
 * may have its own focus, air, method and weighting, and any part of the source's band; the rest of
 * the configuration must be the source's. It takes no samples or matrices itself, and each update
 * maps what the source has heard by then. They count as one imager for threads, and may be
 * destroyed in any order. */
BC_CHECKED bc_imager *bc_imager_share(bc_imager *source, const bc_config *config, bc_error *error);

/* Changes any setting; after a failure the imager is as it was. While the rate and the channel
 * count stay, a running average is rebuilt from the sound just heard, so the next update is not
 * blank. With average_s = 0, what was heard is kept only if average_s, the gains, the blocks, the
 * band's bins, `backend` and n_threads all stay; microphones may be left out, but not added. An
 * imager whose device has failed can only be destroyed. */
BC_CHECKED bool bc_imager_configure(bc_imager *imager, const bc_config *config, bc_error *error);

/* Takes any number of frames, each of n_channels samples. A block is left out, with a warning,
 * if a microphone in use has a sample in it that is not finite or is above 10^12.
 * The work is queued: a device that fails at it is reported by the next update. */
BC_API void bc_imager_push(bc_imager *imager, const float *samples, size_t n_frames);

/* Says that the next samples do not follow the last, so that no block joins them. A running average
 * ages by the n_lost_frames (0 or more) that are missing. */
BC_API void bc_imager_gap(bc_imager *imager, int64_t n_lost_frames);

/* Forgets all the sound. */
BC_CHECKED bool bc_imager_reset(bc_imager *imager, bc_error *error);

/* Replaces the average by cross-spectral matrices that stand for n_blocks blocks (0: unknown).
 * They are [n_bins][n_mics][n_mics] as bc_info counts, real and imaginary parts interleaved,
 * Hermitian and finite, and are taken without the gains. Needs average_s = 0. */
BC_CHECKED bool bc_imager_set_csm(bc_imager *imager, int n_bins, const float *matrices,
                                  int64_t n_blocks, bc_error *error);

/* Makes the map of all the whole blocks pushed so far and, unless `scale` is NULL, its colours.
 * The rest of this header reads the last update. What it returns belongs to the imager, and is
 * valid until the next update, configure or reset. Before the first, the map is silent. */
BC_CHECKED bool bc_imager_update(bc_imager *imager, const bc_scale *scale, bc_error *error);

/* Mean squares, [depth][height][width]. Where a method puts sources into single pixels, the layer
 * shows each as a spot, and a peak has the power of its whole spot. */
BC_CHECKED const float *bc_imager_map(bc_imager *imager, bc_error *error);

/* These two fill the band's n_bins, which must be bc_info's. They must follow an update with no
 * push in between. The first gives the matrices before any weighting or baseline, laid out as
 * bc_imager_set_csm takes them. Without keep_matrices, those of a running average by das are made
 * on demand from its last five time constants of sound. */
BC_CHECKED bool bc_imager_csm(bc_imager *imager, int n_bins, float *matrices, bc_error *error);

/* The mean square that comes from a region, as docs/levels.md defines it. A single pixel with no
 * outline stands for a point, and reads what the layer shows there. Those of das may be negative:
 * sum them first, and then take 0 for less. Set region->size first. */
BC_CHECKED bool bc_imager_region(bc_imager *imager, const bc_region *region, int n_bins,
                                 double *powers, bc_error *error);

/* The microphones' mean power in each of the band's n_bins, with the weighting. */
BC_CHECKED bool bc_imager_mean_spectrum(bc_imager *imager, int n_bins, double *powers,
                                        bc_error *error);

/* The array's response, for each of the band's n_bins: what delay and sum shows at a point of a
 * source at another, as a share of what it shows at the source. It needs no sound. */
BC_CHECKED bool bc_imager_response(const bc_imager *imager, const double source_m[3],
                                   const double at_m[3], int n_bins, double *shares,
                                   bc_error *error);

/* Palette entries, [depth][height][width], from the last update that had a scale. */
BC_API const uint32_t *bc_imager_layer(const bc_imager *imager);

/* Each bin's mean square at each microphone in use, [n_mics][block / 2 + 1]. The bins at 0 Hz and
 * at half the rate are scaled like the others, and so read double. Given frequencies have no such
 * spectrum. */
BC_CHECKED const float *bc_imager_spectrum(bc_imager *imager, bc_error *error);

/* The peaks within range_db (0 or more) of the loudest, loudest first, and their count. Silence has
 * none, nor has a map that the microphones' own noise could have drawn. Set peaks[0].size first. */
BC_CHECKED int bc_imager_peaks(bc_imager *imager, double range_db, bc_spot *peaks, int max_peaks,
                               bc_error *error);

/* A volume's rows are counted on through its slices. Set spot->size first. */
BC_CHECKED bool bc_imager_spot(bc_imager *imager, int col, int row, bc_spot *spot, bc_error *error);

/* Reasons to doubt the map, the gravest first, in a list that ends with NULL. Ghosts are judged for
 * the peaks that were last asked for. The second gives only their sentences. */
BC_CHECKED const bc_notice *const *bc_imager_notices(bc_imager *imager, bc_error *error);
BC_CHECKED const char *const *bc_imager_warnings(bc_imager *imager, bc_error *error);

/* Set info->size first. */
BC_API void bc_imager_info(const bc_imager *imager, bc_info *info);

/* A beam gives the sound that a source at one point causes at the origin. It uses a configuration's
 * array, gains, channels, rate and air, and is silent until aimed. One thread at a time may use it.
 */
typedef struct bc_beam bc_beam;

BC_CHECKED bc_beam *bc_beam_create(const bc_config *config, bc_error *error);
BC_API void bc_beam_destroy(bc_beam *beam); /* accepts NULL */

/* A later aim fades in over 512 frames. */
BC_CHECKED bool bc_beam_aim(bc_beam *beam, const double point_m[3], bc_error *error);

/* Takes frames of n_channels samples, and gives one sample for each, bc_beam_latency frames late.
 * A sample that is not finite, or is above 10^12, counts as 0. */
BC_API void bc_beam_process(bc_beam *beam, const float *samples, size_t n_frames, float *out);
BC_API int bc_beam_latency(const bc_beam *beam);

/* How one operation of a back end compares with the float64 reference. */
typedef struct {
    size_t size;
    const char *backend, *device, *operation;
    const char *fault;   /* NULL unless the operation is wrong */
    const char *skipped; /* NULL, or why this device cannot try it */
    double error, limit; /* as shares of the largest result */
    const char *finding; /* in words; or "" */
} bc_verdict;

typedef void bc_verdict_reader(void *context, const bc_verdict *verdict);

/* Tries each operation of a configuration's back end on seeded input, which takes some seconds, and
 * lends each verdict to `read`. It needs no array. A GPU that BC_BACKEND_AUTO has to pass over gets
 * a fault for "open". */
BC_CHECKED bool bc_backend_test(const bc_config *config, bc_verdict_reader *read, void *context,
                                bc_error *error);

#ifdef __cplusplus
}
#endif

#endif
