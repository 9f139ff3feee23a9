/* Levels in dB and angles in degrees, for the program's tables, files and pictures. */
#ifndef BEAMCAM_LEVEL_H
#define BEAMCAM_LEVEL_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    double reference_power; /* the mean square at 0 dB */
    bool is_relative;
} level_unit;

#define LEVEL_SPL ((level_unit){"dB SPL", 4e-10})
#define LEVEL_FS ((level_unit){"dB FS", 0.5})
#define LEVEL_RELATIVE(peak_power) ((level_unit){"dB rel", peak_power, true})

static inline double level_from_power(level_unit unit, double power)
{
    return 10 * log10(power / unit.reference_power);
}

static inline double level_to_power(level_unit unit, double level_db)
{
    return unit.reference_power * pow(10, level_db / 10);
}

static inline double to_degrees(double angle_rad)
{
    return angle_rad * 180 / M_PI;
}

static inline double to_radians(double angle_deg)
{
    return angle_deg / 180 * M_PI;
}

/* Adding 0 turns -0 into 0. */
static inline double round_to(double value, double steps_per_unit)
{
    return round(value * steps_per_unit) / steps_per_unit + 0;
}

/* A value to so many digits, for a setting that people will read. */
static inline double round_digits(double value, int n_digits)
{
    const double shift = n_digits - 1 - (value == 0 ? 0 : floor(log10(fabs(value)))),
                 scale = pow(10, fabs(shift));
    return shift >= 0 ? rint(value * scale) / scale : rint(value / scale) * scale;
}

#endif
