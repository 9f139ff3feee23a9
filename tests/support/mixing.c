#include "tests/support/mixing.h"

const double rattle_places_m[2][2] = {{0.6, 0.4}, {0.3, -0.5}};

sound_file simulate(const char *format, ...)
{
    char arguments[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(arguments, sizeof arguments, format, args);
    va_end(args);
    run_well("beamcam simulate %s -o part.wav", arguments);
    return read_sound("part.wav");
}

void mix_in(sound_file to, sound_file part, double at_s)
{
    const long first = lround(at_s * to.rate_hz) * to.n_channels;
    for (long i = 0;
         i < (long)part.n_frames * to.n_channels && first + i < (long)to.n_frames * to.n_channels;
         i++)
        to.samples[first + i] += part.samples[i];
}

sound_file make_rattle(double duration_s, const double *times_s, int n_clicks)
{
    const sound_file whole =
        simulate("--array uma16 --rate 16k --source -0.6,0,2 --noise 45 --duration %g", duration_s);
    for (int i = 0; i < n_clicks; i++)
        mix_in(whole,
               simulate(
                   "--array uma16 --rate 16k --source %g,%g,2,level=74 --duration 0.005 --seed %d",
                   rattle_places_m[i % 2][0], rattle_places_m[i % 2][1], i + 2),
               times_s[i]);
    return whole;
}
