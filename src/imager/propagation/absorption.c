#include "src/imager/propagation/absorption.h"

#include <math.h>

double absorption_find(const bc_config *config, double frequency_hz)
{
    if (!config->has_humidity)
        return 0;
    const double kelvin = config->temperature_c + 273.15, warmth = kelvin / 293.15;
    const double vapour_percent =
        config->humidity_percent * pow(10, 4.6151 - 6.8346 * pow(273.16 / kelvin, 1.261));
    /* The relaxation frequencies. */
    const double oxygen_hz =
        24 + 4.04e4 * vapour_percent * (0.02 + vapour_percent) / (0.391 + vapour_percent);
    const double nitrogen_hz =
        (9 + 280 * vapour_percent * exp(-4.170 * (1 / cbrt(warmth) - 1))) / sqrt(warmth);
    const double square = frequency_hz * frequency_hz;
    const double of_oxygen = 0.01275 * exp(-2239.1 / kelvin) / (oxygen_hz + square / oxygen_hz);
    const double of_nitrogen =
        0.1068 * exp(-3352.0 / kelvin) / (nitrogen_hz + square / nitrogen_hz);
    /* The standard's nepers are those of the pressure. */
    return 2 * square * (1.84e-11 * sqrt(warmth) + (of_oxygen + of_nitrogen) / pow(warmth, 2.5));
}
