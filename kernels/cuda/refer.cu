/* Levels at a reference distance.
 * Work:  a thread is a pixel of every layer, or a find
 * Limit: reading and writing the layers */
#include "kernels/cuda/launch.cuh"

constexpr int THREADS = 256;
constexpr double GAIN_COST = 80 * FLOAT64_COST;

static __device__ float find_absorption(level_reference to, int bin)
{
    return to.absorptions ? ((const float *)to.absorptions)[bin] : 0;
}

static __global__ void __launch_bounds__(THREADS)
    refer_layers(slice part, level_reference to, float exponent, bin_run bins, float *layers)
{
    const int pixel = block_x(part) * THREADS + threadIdx.x;
    if (pixel >= to.n_pixels)
        return;
    const float range_m = ((const float *)to.ranges_m)[pixel];
    const float spreading = (float)reference_log_gain(range_m, to.distance_m, 0),
                way_m = (float)(range_m - to.distance_m);
    for (int i = 0; i < bins.count; i++)
        layers[(size_t)i * to.n_pixels + pixel] *=
            expf(exponent * (spreading + find_absorption(to, bins.first + i) * way_m));
}

static __global__ void __launch_bounds__(THREADS)
    refer_finds(slice part, level_reference to, find_list finds)
{
    const int i = block_x(part) * THREADS + threadIdx.x;
    float *powers = (float *)finds.powers;
    if (i >= finds.n_rows * finds.n_bins || !(powers[i] > 0))
        return;
    const float range_m = ((const float *)to.ranges_m)[(int)((const float *)finds.pixels)[i]];
    powers[i] *= (float)exp(
        reference_log_gain(range_m, to.distance_m, find_absorption(to, i % finds.n_bins)));
}

void cuda_refer_layers(device *dev, level_reference to, double exponent, bin_run bins,
                       buffer *layers)
{
    launch(dev, refer_layers,
           {divide_up(to.n_pixels, THREADS), THREADS, GAIN_COST + 24.0 * bins.count}, to,
           (float)exponent, bins, (float *)layers);
}

void cuda_refer_finds(device *dev, level_reference to, find_list finds)
{
    launch(dev, refer_finds,
           {divide_up(finds.n_rows * finds.n_bins, THREADS), THREADS, 2 * GAIN_COST}, to, finds);
}
