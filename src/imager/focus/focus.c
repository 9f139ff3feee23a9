#include "src/imager/focus/focus.h"

#include "kernels/path.h"

static const double min_distance_m = 1e-3, max_distance_m = 1e5;

static bool resolve_plane(setup *s, bc_error *error)
{
    const bc_config *c = &s->config;
    if (!(fabs(c->distance_m) <= max_distance_m))
        return FAIL(error, BC_ERROR_SETTING, "--plane is at z = %g m; keep it within %g m",
                    c->distance_m, max_distance_m);
    for (int axis = 0; axis < 2; axis++) {
        const double *bounds_m = axis ? c->y_m : c->x_m;
        const char name = axis ? 'y' : 'x';
        if (!(-max_distance_m <= bounds_m[0] && bounds_m[0] <= bounds_m[1] &&
              bounds_m[1] <= max_distance_m))
            return FAIL(error, BC_ERROR_SETTING,
                        "--plane has %c from %g to %g m; give the lower bound first, both within "
                        "%g m",
                        name, bounds_m[0], bounds_m[1], max_distance_m);
        if (bounds_m[0] == bounds_m[1] && (axis ? c->height : c->width) > 1)
            return FAIL(error, BC_ERROR_SETTING,
                        "--plane has no extent in %c, but the map is %dx%d; give --size %dx%d",
                        name, c->width, c->height, axis ? c->width : 1, axis ? 1 : c->height);
        for (int edge = 0; edge < 2; edge++)
            (axis ? s->up : s->across)[edge] = bounds_m[edge];
    }
    return true;
}

bool grid_resolve(setup *s, bc_error *error)
{
    const bc_config *c = &s->config;
    if (c->width < 1 || c->width > BC_MAX_SIDE || c->height < 1 || c->height > BC_MAX_SIDE)
        return FAIL(error, BC_ERROR_SETTING, "--size is %dx%d; each side needs 1 to %d pixels",
                    c->width, c->height, BC_MAX_SIDE);
    if (c->focus == BC_FOCUS_PLANE)
        return resolve_plane(s, error);
    if (!(c->distance_m >= min_distance_m && c->distance_m <= max_distance_m))
        return FAIL(error, BC_ERROR_SETTING, "--distance is %g m; give %g to %g m", c->distance_m,
                    min_distance_m, max_distance_m);
    if (c->focus == BC_FOCUS_SPHERE) {
        s->across[1] = M_PI;
        s->up[1] = M_PI / 2;
    } else if (c->fov_rad > 0 && c->fov_rad < M_PI) {
        s->across[1] = c->distance_m * tan(c->fov_rad / 2);
        /* A single column has no pitch, so the angle is then its height. */
        s->up[1] = c->width > 1 ? s->across[1] * (c->height - 1) / (c->width - 1) : s->across[1];
    } else {
        return FAIL(error, BC_ERROR_SETTING,
                    "--fov is %g degrees; a flat view needs more than 0 and less than 180, and "
                    "--sphere shows every direction",
                    c->fov_rad * 180 / M_PI);
    }
    s->across[0] = 0 - s->across[1];
    s->up[0] = 0 - s->up[1];
    return true;
}

/* A single pixel lies in the middle. */
static double between(double first, double last, int index, int count)
{
    const double share = count > 1 ? index / (count - 1.0) : 0.5;
    return first * (1 - share) + last * share;
}

grid_point grid_pixel(const setup *s, int col, int row)
{
    return (grid_point){between(s->across[0], s->across[1], col, s->config.width),
                        between(s->up[1], s->up[0], row, s->config.height)};
}

focus_col grid_col(const setup *s, double across)
{
    const double distance_m = s->config.distance_m;
    return s->config.focus == BC_FOCUS_SPHERE
               ? (focus_col){distance_m * sin(across), distance_m * cos(across)}
               : (focus_col){across, distance_m};
}

focus_row grid_row(const setup *s, double up)
{
    return s->config.focus == BC_FOCUS_SPHERE ? (focus_row){s->config.distance_m * sin(up), cos(up)}
                                              : (focus_row){up, 1};
}

static void find_position(const setup *s, grid_point point, double position_m[3])
{
    const focus_col col = grid_col(s, point.across);
    const focus_row row = grid_row(s, point.up);
    position_m[0] = col.x_m * row.scale;
    position_m[1] = row.y_m;
    position_m[2] = col.z_m * row.scale;
}

static grid_point find_direction(const double at[3])
{
    return (grid_point){atan2(at[0], at[2]), atan2(at[1], hypot(at[0], at[2]))};
}

static bool is_outermost(int index, int count)
{
    return count > 1 && (index == 0 || index == count - 1);
}

bc_spot grid_spot(const setup *s, int col, int row)
{
    double at[3];
    find_position(s, grid_pixel(s, col, row), at);
    const grid_point direction = find_direction(at);
    return (bc_spot){
        .size = sizeof(bc_spot),
        .col = col,
        .row = row,
        .x_m = at[0],
        .y_m = at[1],
        .z_m = at[2],
        .azimuth_rad = direction.across,
        .elevation_rad = direction.up,
        .edge = s->config.focus != BC_FOCUS_SPHERE &&
                (is_outermost(col, s->config.width) || is_outermost(row, s->config.height)),
    };
}

grid_point grid_nearest(const setup *s, const double position_m[3], double *distance_m)
{
    const grid_point nearest =
        s->config.focus == BC_FOCUS_SPHERE
            ? find_direction(position_m)
            : (grid_point){fmin(fmax(position_m[0], s->across[0]), s->across[1]),
                           fmin(fmax(position_m[1], s->up[0]), s->up[1])};
    double at[3];
    find_position(s, nearest, at);
    *distance_m = aperture_distance(at, position_m);
    return nearest;
}

steering_form grid_steering_form(const setup *s)
{
    static const steering_form forms[] = {
        [BC_STEERING_LEVEL] = FORM_LEVEL,
        [BC_STEERING_LOCATION] = FORM_LOCATION,
        [BC_STEERING_CLASSIC] = FORM_CLASSIC,
        [BC_STEERING_INVERSE] = FORM_INVERSE,
    };
    return forms[s->config.steering];
}

void grid_weights(const setup *s, grid_point point, double *amplitudes, double *paths_m)
{
    const airflow air = path_airflow(s->config.mach);
    const place at = path_focus(&air, grid_col(s, point.across), grid_row(s, point.up));
    const steering_form form = grid_steering_form(s);
    double taper_sum = 0;
    for (int m = 0; m < s->n_mics; m++) {
        const double *mic = s->mics_m[m];
        paths_m[m] = path_length_m(at, path_place(&air, mic[0], mic[1], mic[2]));
        amplitudes[m] = path_taper(form, (float)paths_m[m]);
        taper_sum += amplitudes[m] * amplitudes[m];
    }
    const double norm = path_norm(form, s->n_mics, path_to_origin_m(at), taper_sum);
    for (int m = 0; m < s->n_mics; m++)
        amplitudes[m] *= norm;
}

void grid_transfer(const setup *s, grid_point point, double frequency_hz, float (*transfer)[2])
{
    const airflow air = path_airflow(s->config.mach);
    const double origin_m =
        path_to_origin_m(path_focus(&air, grid_col(s, point.across), grid_row(s, point.up)));
    double amplitudes[BC_MAX_MICS], paths_m[BC_MAX_MICS];
    grid_weights(s, point, amplitudes, paths_m);
    for (int m = 0; m < s->n_mics; m++) {
        const double phase =
            2 * M_PI * frequency_hz / s->config.speed_m_s * (origin_m - paths_m[m]);
        transfer[m][0] = (float)(origin_m / paths_m[m] * cos(phase));
        transfer[m][1] = (float)(origin_m / paths_m[m] * sin(phase));
    }
}
