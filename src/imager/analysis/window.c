#include "src/imager/analysis/window.h"

#include <math.h>

static double correlate(const double *window, int block, int lag)
{
    double sum = 0;
    for (int n = lag; n < block; n++)
        sum += window[n] * window[n - lag];
    return sum;
}

void window_fill(bc_window kind, int block, double *window)
{
    static const double terms[][3] = {
        [BC_WINDOW_HANN] = {0.5, 0.5, 0},
        [BC_WINDOW_HAMMING] = {0.54, 0.46, 0},
        [BC_WINDOW_BLACKMAN] = {0.42, 0.5, 0.08},
        [BC_WINDOW_RECT] = {1, 0, 0},
    };
    for (int n = 0; n < block; n++) {
        const double t = 2 * M_PI * n / (block - 1);
        window[n] = terms[kind][0] - terms[kind][1] * cos(t) + terms[kind][2] * cos(2 * t);
    }
    const double scale = sqrt(2 / (block * correlate(window, block, 0)));
    for (int n = 0; n < block; n++)
        window[n] *= scale;
}

double window_blocks_per_look(const double *window, int block, int hop)
{
    /* The correlation is smooth, so a very short hop needs only some of its lags. */
    const int stride = 1 + block / hop / 64;
    const double energy = correlate(window, block, 0);
    double sum = 1;
    for (int lag = stride * hop; lag < block; lag += stride * hop)
        sum += 2 * pow(correlate(window, block, lag) / energy, 2);
    return stride * sum;
}

double window_bins_per_look(const double *window, int block)
{
    double fourth = 0;
    for (int n = 0; n < block; n++)
        fourth += pow(window[n], 4);
    return block * fourth / pow(correlate(window, block, 0), 2);
}

/* The windows' terms reach bin 2. Beyond it only a little leaks, since they are symmetric about
 * their middle and so one sample short of a period. */
double window_offset_leakage(int block, int bin)
{
    return bin <= 2 ? 1 : 1.5 / (block * (pow(bin, 2) - 1));
}

int window_count_offset_bins(int block)
{
    int count = 0;
    while (count < block / 2 && count < WINDOW_MAX_OFFSET_BINS &&
           window_offset_leakage(block, count + 1) > 1e-5)
        count++;
    return count;
}

void window_transform(const double *window, int block, int n_bins, double (*bins)[2])
{
    double sum = 0;
    for (int n = 0; n < block; n++)
        sum += window[n];
    for (int k = 0; k < n_bins; k++) {
        bins[k][0] = bins[k][1] = 0;
        for (int n = 0; n < block; n++) {
            const double angle = 2 * M_PI * (k + 1) * n / block;
            bins[k][0] += window[n] / sum * cos(angle);
            bins[k][1] -= window[n] / sum * sin(angle);
        }
    }
}
