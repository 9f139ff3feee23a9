#include "src/toolkit/bench/agreement.h"

#include <math.h>

static bool is_sparse(bc_method method)
{
    return bc_method_describe(method)->finds_points;
}

double agreement_limit(bc_method method)
{
    return method == BC_METHOD_DAS ? 1e-4 : is_sparse(method) ? 0.05 : 0.1;
}

static double sum_box(const float *map, int width, int height, int pixel)
{
    double sum = 0;
    for (int row = pixel / width - 1; row <= pixel / width + 1; row++)
        for (int col = pixel % width - 1; col <= pixel % width + 1; col++)
            sum += row >= 0 && row < height && col >= 0 && col < width ? map[row * width + col] : 0;
    return sum;
}

double agreement_error(bc_method method, const float *map, const float *truth, int width,
                       int height)
{
    double peak = 0, worst = 0, misplaced = 0, total = 0;
    for (int pixel = 0; pixel < width * height; pixel++) {
        if (!isfinite(map[pixel]) || !isfinite(truth[pixel]))
            return NAN;
        peak = fmax(peak, truth[pixel]);
    }
    for (int pixel = 0; pixel < width * height; pixel++)
        if (is_sparse(method)) {
            const double wanted = sum_box(truth, width, height, pixel);
            misplaced += fabs(sum_box(map, width, height, pixel) - wanted), total += wanted;
        } else if (method == BC_METHOD_DAS) {
            worst = fmax(worst, fabs((double)map[pixel] - truth[pixel]) / peak);
        } else {
            worst = fmax(worst, fabs(10 * log10(fmax(map[pixel], peak / 100) /
                                                fmax(truth[pixel], peak / 100))));
        }
    return peak == 0 ? NAN : is_sparse(method) ? misplaced / total : worst;
}
