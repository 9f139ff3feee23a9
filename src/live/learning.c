#include "src/live/learning.h"

#include "src/live/transport.h"

static const double longest_s = 4, shortest_s = 0.5;
static const double least_new_s = 1, most_new_s = 16;

/* Each way to take sound away replaces the others. */
static bool apply(controller *c, steady_sound *steady, double new_s)
{
    settings next = *c->job.set;
    bc_error error;
    next.subtract = NULL;
    next.config.new_s = new_s;
    c->held.power = c->region_due_s = 0;
    if (imaging_subtract(&c->job, &next, steady, &error))
        return true;
    controller_say(c, "%s", error.message);
    return false;
}

static steady_sound *hear_past(controller *c, int64_t first, int64_t end, bc_error *error)
{
    const steady_use use = imaging_describe_use(&c->job);
    player *place = c->job.place;
    if (player_feed(place))
        return steady_learn(&use, player_feed(place), &(frame_span){first, end}, 1, error);
    steady_sound *steady = player_seek(place, first, error)
                               ? steady_hear(&use, place, end, c->job.session, error)
                               : NULL;
    if (player_seek(place, end, steady ? error : &(bc_error){0}))
        return steady;
    free(steady);
    return NULL;
}

void learning_learn(controller *c)
{
    const player_state now = player_look(c->job.place);
    const double rate_hz = c->job.map.config.rate_hz;
    const int64_t count = (int64_t)fmin(longest_s * rate_hz, (double)(now.position - now.first));
    if ((double)count < shortest_s * rate_hz) {
        controller_say(c, "The baseline is the sound before this moment, and needs %g s of it.",
                       shortest_s);
        return;
    }
    bc_error error;
    steady_sound *steady = hear_past(c, now.position - count, now.position, &error);
    if (!steady)
        controller_say(c, "%s", error.message);
    else if (apply(c, steady, 0))
        controller_say(c, "The sound of the last %.2g s is now taken away. Keep the array still.",
                       (double)count / rate_hz);
}

void learning_forget(controller *c)
{
    if (!c->job.steady && c->job.map.config.new_s == 0)
        controller_say(c, "No baseline is in force.");
    else if (apply(c, NULL, 0))
        controller_say(c, "All the sound is shown again.");
}

void learning_step_new(controller *c, int direction)
{
    const bc_config *config = &c->job.map.config;
    const double least_s = fmax(least_new_s, BC_MIN_NEW_AVERAGES * config->average_s);
    const double wanted_s = config->new_s * exp2(direction);
    if (direction < 0 && config->new_s == 0)
        return;
    const double new_s = direction > 0        ? fmin(fmax(wanted_s, least_s),
                                                     fmax(most_new_s, fmax(least_s, config->new_s)))
                         : wanted_s < least_s ? 0
                                              : wanted_s;
    if (apply(c, NULL, new_s))
        transport_hear_again(c);
}
