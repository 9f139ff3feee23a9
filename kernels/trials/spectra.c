/* The windowed transforms. */
#include "kernels/trials/bench.h"

typedef struct {
    int n_mics, block, hop, n_blocks, first_bin, n_bins, n_offset_bins;
} stft_size;

static const stft_size stft_sizes[] = {
    {2, 32, 32, 1, 1, 16},      {7, 1000, 333, 5, 40, 33},    {33, 1024, 512, 32, 43, 128},
    {129, 97, 1, 3, 48, 1},     {512, 64, 16, 2, 1, 31},      {3, 65536, 32768, 2, 9000, 7},
    {35, 97, 40, 4, 1, 20, 41}, {3, 8192, 4096, 32, 1, 5, 3},
};

enum { QUICK = 1 << 0 | 1 << 1 | 1 << 3 | 1 << 6 };

static void queue_stft(void *context)
{
    const bench *b = context;
    b->ops->stft(b->stft, b->shared, ((const stft_size *)b->size)->n_blocks, b->buffers[0],
                 b->buffers[1]);
}

/* The blocks wrap round the ring, the channels are out of order, and a NaN lies in a block that is
 * left out. */
static void run_stft(bench *b)
{
    const stft_size *n = b->size;
    const int n_channels = n->n_mics + 3, ring_frames = n->n_blocks * n->hop + n->block + 5;
    int *channels = take_zeros(b, n->n_mics * sizeof *channels);
    double *gains = take_zeros(b, n->n_mics * sizeof *gains),
           *window = take_zeros(b, n->block * sizeof *window);
    for (int m = 0; m < n->n_mics; m++)
        channels[m] = n_channels - 1 - m, gains[m] = rng_uniform(&b->rng, -2, 2);
    for (int i = 0; i < n->block; i++)
        window[i] = rng_uniform(&b->rng, 0, 1) / sqrt(n->block);
    double *offset_bins = take_zeros(b, (1 + n->n_offset_bins) * sizeof(double[2]));
    for (int i = 0; i < 2 * n->n_offset_bins; i++)
        offset_bins[i] = rng_uniform(&b->rng, -1, 1);
    for (int i = 0; i < n->n_blocks; i++)
        b->values.block_gain[i] = i == 0 && n->n_blocks > 1 ? 0 : rng_uniform(&b->rng, 0.5, 1);
    b->values.first_frame = ring_frames - n->block / 3;
    b->values.power_keep = 0.75;
    const size_t n_samples = (size_t)ring_frames * n_channels;
    float *ring = b->shared = require(b, b->ops->alloc_shared(b->dev, n_samples * sizeof *ring));
    b->ops->write_shared(ring + 1, take_random(b, n_samples, 1), (n_samples - 1) * sizeof *ring);
    if (n->n_blocks > 1)
        ring[(size_t)b->values.first_frame * n_channels + channels[0]] = NAN;
    const stft_spec spec = {n_channels, ring_frames,      n->n_mics,   channels, gains,
                            n->block,   n->hop,           n->n_blocks, window,   n->first_bin,
                            n->n_bins,  n->n_offset_bins, offset_bins};
    b->stft = require(b, b->ops->stft_create(b->dev, &spec));
    put(b, NULL, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics);
    put_random(b, (size_t)n->n_mics * (n->block / 2 + 1), 1);
    perform(b, queue_stft);
}

static result try_spectra(bench *b)
{
    run_stft(b);
    return get(b, 0);
}

static result try_power(bench *b)
{
    run_stft(b);
    return get(b, 1);
}

/* A float32 transform is good to about 1e-6. */
const trial spectra_trials[] = {
    {"stft's spectra", try_spectra, SIZES(stft_sizes, 0, QUICK), 2e-6},
    {"stft's power", try_power, SIZES(stft_sizes, 0, QUICK), 2e-6},
    {NULL},
};
