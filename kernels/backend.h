/* The table of operations that every back end fills.
 *
 * A buffer holds real values in the back end's own memory and precision; a complex number is two
 * values, real part first. Its pointer is the address of the first value there, so an operation may
 * be given a later part of it. Operations are queued and return nothing: the first failure sticks
 * to the device, and `wait` reports it. A function that makes an object returns NULL on failure,
 * and one that frees accepts NULL. One thread at a time may use a device. */
#ifndef BEAMCAM_BACKEND_H
#define BEAMCAM_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The CUDA plug-in's one export. Its number rises with every change to the table's types. */
#define BACKEND_PLUGIN_SYMBOL "bc_cuda_backend_7"

/* Arithmetic that the host and a GPU both compile. */
#ifdef __CUDACC__
#define SHARED_FUNCTION static inline __host__ __device__
#define CONSTANT_FUNCTION SHARED_FUNCTION constexpr
#else
#define SHARED_FUNCTION static inline
#define CONSTANT_FUNCTION SHARED_FUNCTION
#endif

CONSTANT_FUNCTION int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

enum {
    BACKEND_MAX_BLOCKS = 32, /* in one call of stft, accumulate or steer_vectors */
    BACKEND_N_COLOURS = 256,
    BACKEND_N_TOPS = 256, /* a map's peak is the largest of this many values */
    BACKEND_TEXT_SIZE = 256
};

typedef struct device device;
typedef struct buffer buffer;
typedef struct graph graph;
typedef struct stft_plan stft_plan;
typedef struct steer_plan steer_plan;
typedef struct lookup_plan lookup_plan;

/* The back ends that compute in host memory ask during long work whether to go on. If not, they
 * skip the rest, and fail with BACKEND_CANCELLED. */
typedef struct {
    bool (*goes_on)(void *context);
    void *context;
} device_watch;
#define BACKEND_CANCELLED "cancelled"

typedef struct {
    struct thread_pool *threads; /* cpu: NULL, or borrowed until the device is closed */
    const char *instruction_set; /* cpu: NULL takes the widest that the processor has */
    double launch_operations;    /* cuda: the most in one launch; 0 lets the device choose */
    device_watch watch;          /* may be zeros */
} device_spec;

typedef struct {
    char name[BACKEND_TEXT_SIZE];
    char build[BACKEND_TEXT_SIZE]; /* more for a bug report, or "" */
    double memory_bytes;
    int value_bytes;
    bool has_half;
    bool has_uncached_sharing; /* the host reads shared memory slowly, and should do so only once */
    bool interpolates_fields;  /* steer_vectors uses a spec's field_lattices */
    bool has_host_floats;      /* a buffer can be read where it lies, as floats */
} device_facts;

/* The numbers that differ from frame to frame. Operations read them from the device rather than
 * from their arguments, so that a frame captured as a graph can be replayed with new ones. */
typedef struct {
    double block_gain[BACKEND_MAX_BLOCKS]; /* 0 leaves a block out, even one that holds NaN */
    double power_keep, matrix_keep, sum_keep;
    double top_power; /* of the colour scale; 0 follows the map's peak */
    double floor_power;
    double range_db;
    int32_t first_frame; /* where in the ring the first block starts */
    uint32_t palette[BACKEND_N_COLOURS];
} frame_values;

typedef struct {
    int n_channels, ring_frames; /* the ring is [ring_frames][n_channels] */
    int n_mics;
    const int *channels; /* [n_mics], from 0 */
    const double *gains; /* [n_mics] */
    int block, hop, max_blocks;
    const double *window; /* [block] */
    int first_bin, n_bins;
    int n_offset_bins; /* so many, from bin 1 on, lose what an offset puts there; may be 0 */
    const double
        *offset_bins; /* [n_offset_bins], complex: the window's transform, over that at bin 0 */
} stft_spec;

typedef enum { FORM_LEVEL, FORM_LOCATION, FORM_CLASSIC, FORM_INVERSE } steering_form;

/* The point of a column and a row is col * row.scale + row. That covers planes and spheres, a
 * volume as the rows of one slice after another, and any list as one row. Points are numbered along
 * the rows. */
typedef struct {
    double x_m, y_m, z_m;
} focus_col;

typedef struct {
    double x_m, y_m, z_m, scale;
} focus_row;

/* Shorter paths count as this long, which keeps a focus point on a microphone finite. */
#define BACKEND_MIN_PATH_M 1e-4

/* The flow lies only beyond z_m, and is parallel to the layer. The microphones and the origin stand
 * in still air, and so does a point within BACKEND_LAYER_M of the layer. */
typedef struct {
    double side; /* of the flow: 1 towards greater z, or -1; 0 if there is no layer */
    double z_m;
} shear_layer;
#define BACKEND_LAYER_M 1e-6

/* A block's field w^H X has half the detail of its power, so it can be interpolated to a plan's
 * points from fewer. This lattice serves a run of bins, counted in the band. */
typedef struct {
    int first_bin, n_bins;
    int n_cols, n_rows;
    const focus_col *cols;
    const focus_row *rows;
    const float *col_weights; /* [n_cols][the plan's columns] */
    const float *row_weights; /* [the plan's rows][n_rows] */
} field_lattice;

typedef struct {
    int n_mics;
    const double *mics_m; /* [n_mics][3] */
    int n_cols, n_rows;
    const focus_col *cols;
    const focus_row *rows;
    double mach[3];
    double turns_per_m; /* at bin 1: the bin spacing over the speed of sound */
    int first_bin, n_bins;
    int longest_run; /* of bins in one steer_matrices; 0 is the whole band */
    steering_form form;
    bool remove_diagonal;
    bool half;     /* matrices go through tensor cores; needs device_facts.has_half */
    bool unpadded; /* with half: leaves the padding out of the tiles, to measure what it buys */
    const field_lattice *field_lattices; /* together they cover the band */
    int n_field_lattices;                /* may be 0 */
    shear_layer layer;
    /* NULL, or [n_points][n_mics]: paths that give the phases, while the gains stay. Each point's
     * have about the mean of its straight ones. They go with no layer and no field lattices. */
    const double *delays_m;
    /* For look-up: NULL, or all the points, so that those which follow each other lie close. */
    const int *order;
} steer_spec;

/* Bins `first` to `first + count - 1` of a plan's band, counted from 0. */
typedef struct {
    int first, count;
    bool layered;       /* a result for each bin, in place of their sum */
    double turns_per_m; /* unless 0, in place of the plan's: this gives one bin any frequency */
} bin_run;

static inline double bin_run_turns_per_m(bin_run bins, double of_plan)
{
    return bins.turns_per_m > 0 ? bins.turns_per_m : of_plan;
}

typedef struct {
    int n_layers, n_rows, n_inner, n_cols;
} product_shape;

/* Layers that are steered at the nodes of a lattice, and interpolated from there. */
typedef struct {
    int n_cols, n_rows, width, height;
    buffer *steered;                   /* [n_layers][n_rows][n_cols] */
    buffer *col_weights, *row_weights; /* these four are NULL where the nodes are the pixels */
    buffer *widened, *expanded;        /* [n_layers][n_rows or height][width] */
} lattice_layers;

typedef void product_op(device *dev, product_shape shape, const buffer *left, const buffer *right,
                        buffer *out);

/* Returns where the layers then lie, [n_layers][height][width]. */
static inline buffer *lattice_expand(device *dev, product_op *multiply, const lattice_layers *grid,
                                     int n_layers)
{
    if (!grid->col_weights)
        return grid->steered;
    const product_shape across = {1, n_layers * grid->n_rows, grid->n_cols, grid->width};
    const product_shape down = {n_layers, grid->height, grid->n_rows, grid->width};
    multiply(dev, across, grid->steered, grid->col_weights, grid->widened);
    multiply(dev, down, grid->row_weights, grid->widened, grid->expanded);
    return grid->expanded;
}

typedef struct {
    int width, height;
    bool wraps; /* the first and the last column are neighbours */
} map_shape;

typedef struct {
    const char *name;

    /* On failure `why` (BACKEND_TEXT_SIZE) gets the reason. */
    device *(*open)(const device_spec *spec, device_facts *facts, char *why);
    void (*close)(device *dev);
    /* Waits for all queued work. Returns NULL, or the first failure since `open` or `clear_error`.
     */
    const char *(*wait)(device *dev);
    /* Forgets a failure, so that running out of memory for one plan does not stop the others. */
    void (*clear_error)(device *dev);

    /* Buffers start as zeros. Transfers are done when they return. */
    buffer *(*alloc)(device *dev, size_t n_values);
    void (*free)(device *dev, buffer *values);
    void (*upload)(device *dev, buffer *to, const float *from, size_t n_values);
    void (*download)(device *dev, float *to, const buffer *from, size_t n_values);
    /* Host memory that operations reach too, for what they touch once: samples and pixels. */
    void *(*alloc_shared)(device *dev, size_t n_bytes);
    void (*free_shared)(device *dev, void *memory);
    /* memcpy, in the way that suits such memory. Several threads may call it at once. */
    void *(*write_shared)(void *to, const void *from, size_t n_bytes);

    /* Waits for earlier work, takes `values`, and queues the operations that `queue` calls; they
     * may be called nowhere else. With a `slot`, a back end may capture them there as a CUDA graph,
     * and from then on replay that without calling `queue`, until `free_graph`. */
    void (*run)(device *dev, const frame_values *values, graph **slot, void (*queue)(void *context),
                void *context);
    void (*free_graph)(graph *frame);

    /* X[b][m] = FFT(block_gain[b] * gains[m] * window * block b of channel channels[m]),
     *           less the offset (offset.h) in the spec's offset_bins
     * spectra [n_bins][n_blocks][n_mics], complex: the band of X
     * power   [n_mics][block / 2 + 1] = power_keep * power + sum over b of |X|^2 */
    stft_plan *(*stft_create)(device *dev, const stft_spec *spec);
    void (*stft_destroy)(stft_plan *plan);
    void (*stft)(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power);

    /* matrices [n_bins][m][n], complex = matrix_keep * matrices + sum over b of X_m conj(X_n).
     * Here and in steer_matrices only the triangle n <= m is touched. */
    void (*accumulate)(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                       buffer *matrices);

    /* Q(A) = w^H A w at each point; without the diagonal, that sum over m != n times M / (M - 1).
     * Layered: out [count][n_points] = Q. Else out [n_points] = sum_keep * out + the sum of Q. */
    steer_plan *(*steer_create)(device *dev, const steer_spec *spec);
    void (*steer_destroy)(steer_plan *plan);
    void (*steer_matrices)(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out);
    /* The same sum over the whole band, for A = sum over b of X X^H, without forming A. */
    void (*steer_vectors)(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out);

    /* The same sum over the whole band by look-up (lags.h), whose cost for a point does not grow
     * with the bins. `cost` brings the most that is worth while, and gets the plan's own; both
     * count the multiply-adds that steer_matrices does in that time. The plan is NULL, with no
     * failure, if it would cost more, or if a tile reaches too many lags. */
    lookup_plan *(*lookup_create)(device *dev, const steer_spec *spec, double *cost);
    void (*lookup_destroy)(lookup_plan *plan);
    void (*steer_lookup)(lookup_plan *plan, const buffer *matrices, buffer *out);

    /* out [n_layers][n_rows][n_cols] = left [n_rows][n_inner] * right [n_layers][n_inner][n_cols]
     */
    product_op *multiply;

    /* map = (add ? map : 0) + sum over layers of max(layer, 0); `layers` may be `map` itself.
     * The largest of tops [BACKEND_N_TOPS] becomes the largest of the map. */
    void (*finish)(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                   buffer *map, buffer *tops);

    /* tiles [tile][SURVEY_VALUES], as survey.h says, of a map that is not negative. */
    void (*survey)(device *dev, const buffer *map, map_shape shape, buffer *tiles);

    /* A download that is queued. `to` is shared memory. */
    void (*publish)(device *dev, float *to, const buffer *from, size_t n_values);

    /* Colours 1 to 255 span range_db below the top evenly. Colour 0 is for all that is quieter,
     * below floor_power, or 0. `pixels` is shared memory. */
    void (*colour)(device *dev, const buffer *map, const buffer *tops, int n_pixels,
                   uint32_t *pixels);

    const struct method_ops *methods; /* method_ops.h */
} backend;

#endif
