#include "src/toolkit/rig/conditions.h"

#include "src/toolkit/settings/table.h"

#include <math.h>
#include <stdio.h>

static void check_flow(const measurement *measured, notice_bunch *warnings)
{
    const double *mach = measured->mach;
    if (!(hypot(hypot(mach[0], mach[1]), mach[2]) > 0))
        return;
    char flow[48];
    snprintf(flow, sizeof flow, "%.6g,%.6g,%.6g", mach[0], mach[1], mach[2]);
    const bool has_type = measured->flow_type[0] != '\0';
    notice *unused = bunch_raise(
        warnings, NOTICE_UNUSED_FLOW,
        "the file states a flow%s%s%s, which is not applied, so sources show downstream of their "
        "places; give --flow %s if the microphones stand in it. If they stand outside a jet, add "
        "--shear-layer with the z of its edge; --flow 0,0,0 silences this",
        has_type ? " (" : "", measured->flow_type, has_type ? ")" : "", flow);
    notice_set_remedy(unused, "--flow %s", flow);
}

bool conditions_take(settings *set, const char *name, const measurement *measured,
                     notice_bunch *warnings, bc_error *error)
{
    if (set->commands & FOCUSING && !IS_GIVEN(set, config.mach) &&
        !settings_names_file(set->travel_times))
        check_flow(measured, warnings);
    const double speed_m_s = measured->speed_m_s;
    if (set->commands == RECORD || isnan(speed_m_s) || IS_GIVEN(set, config.speed_m_s) ||
        IS_GIVEN(set, temperature_c))
        return true;
    if (speed_m_s < BC_MIN_SPEED_M_S || speed_m_s > BC_MAX_SPEED_M_S)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s states a speed of sound of %g m/s; give the true one with --speed", name,
                    speed_m_s);
    set->config.speed_m_s = speed_m_s;
    return true;
}
