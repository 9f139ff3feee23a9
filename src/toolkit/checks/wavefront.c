/* Directions all round and a few distances are tried for the least median misfit. The best is
 * refined by Gauss and Newton's steps, with weights that fall off for what does not fit. */
#include "src/toolkit/checks/wavefront.h"

#include "src/common/aperture.h"
#include "src/common/sort.h"

#include <math.h>
#include <string.h>

enum { AZIMUTH, ELEVATION, NEARNESS, OFFSET, N_UNKNOWNS };
enum { N_DIRECTIONS = 400, N_NEARNESSES = 3, N_STEPS = 40, SEARCHED_MICS = 24 };
static const double nearest = 2, damping = 1e-7, least_scatter = 1e-5;
static const double deviations_a_median = 1.4826;

/* In units of the aperture, from the array's middle. */
typedef struct {
    int n_mics;
    double positions[BC_MAX_MICS][3], paths[BC_MAX_MICS];
} problem;

static void find_direction(const double unknowns[N_UNKNOWNS], double direction[3])
{
    direction[0] = cos(unknowns[ELEVATION]) * sin(unknowns[AZIMUTH]);
    direction[1] = sin(unknowns[ELEVATION]);
    direction[2] = cos(unknowns[ELEVATION]) * cos(unknowns[AZIMUTH]);
}

/* r_m - r_0, in a form that holds for a source at infinity too. */
static void predict(const problem *p, const double unknowns[N_UNKNOWNS], double *paths)
{
    const double nearness = unknowns[NEARNESS];
    double u[3];
    find_direction(unknowns, u);
    for (int m = 0; m < p->n_mics; m++) {
        const double *at = p->positions[m];
        const double excess = nearness * (at[0] * at[0] + at[1] * at[1] + at[2] * at[2]) -
                              2 * (u[0] * at[0] + u[1] * at[1] + u[2] * at[2]);
        paths[m] = unknowns[OFFSET] + excess / (1 + sqrt(fmax(1 + nearness * excess, 0)));
    }
}

/* Sets the offset, fills the misfits, and returns a typical one. It is taken a little above the
 * median, since the unknowns can always fit as many microphones as they are. */
static double centre(const problem *p, double unknowns[N_UNKNOWNS], double *misfits)
{
    double sorted[BC_MAX_MICS];
    const int count = p->n_mics;
    unknowns[OFFSET] = 0;
    predict(p, unknowns, misfits);
    for (int m = 0; m < count; m++)
        sorted[m] = misfits[m] = p->paths[m] - misfits[m];
    sort_ascending(sorted, count);
    unknowns[OFFSET] = (sorted[count / 2] + sorted[(count - 1) / 2]) / 2;
    for (int m = 0; m < count; m++)
        sorted[m] = fabs(misfits[m] -= unknowns[OFFSET]);
    sort_ascending(sorted, count);
    const int rank = (count + N_UNKNOWNS) / 2;
    return deviations_a_median * sorted[rank < count ? rank : count - 1];
}

/* A few microphones from all over the array are enough for a start. The golden ratio picks no one
 * column of a grid. */
static void thin(const problem *all, problem *few)
{
    few->n_mics = all->n_mics < 2 * SEARCHED_MICS ? all->n_mics : SEARCHED_MICS;
    for (int i = 0; i < few->n_mics; i++) {
        const int m = few->n_mics < all->n_mics ? (int)(fmod(i * 0.618034, 1) * all->n_mics) : i;
        memcpy(few->positions[i], all->positions[m], sizeof *few->positions);
        few->paths[i] = all->paths[m];
    }
}

static void search(const problem *all, double best[N_UNKNOWNS])
{
    problem few;
    thin(all, &few);
    double least = INFINITY, misfits[BC_MAX_MICS];
    for (int i = 0; i < N_DIRECTIONS * N_NEARNESSES; i++) {
        const int direction = i / N_NEARNESSES;
        double trial[N_UNKNOWNS] = {direction * 2.39996,
                                    asin((2 * direction + 1.0) / N_DIRECTIONS - 1),
                                    0.5 * (i % N_NEARNESSES)};
        const double scatter = centre(&few, trial, misfits);
        if (scatter < least)
            least = scatter, memcpy(best, trial, sizeof trial);
    }
}

/* The last column becomes the solution. The rest is positive definite. */
static void solve(double rows[N_UNKNOWNS][N_UNKNOWNS + 1])
{
    for (int i = 0; i < N_UNKNOWNS; i++) {
        for (int j = N_UNKNOWNS; j >= i; j--)
            rows[i][j] /= rows[i][i];
        for (int other = 0; other < N_UNKNOWNS; other++)
            for (int j = N_UNKNOWNS; j >= i && other != i; j--)
                rows[other][j] -= rows[other][i] * rows[i][j];
    }
}

static void improve(const problem *p, double unknowns[N_UNKNOWNS])
{
    static const double nudge = 1e-6, longest_step = 0.2;
    double misfits[BC_MAX_MICS], slopes[N_UNKNOWNS][BC_MAX_MICS],
        rows[N_UNKNOWNS][N_UNKNOWNS + 1] = {{0}};
    const double scatter = fmax(centre(p, unknowns, misfits), least_scatter);
    for (int i = 0; i < N_UNKNOWNS; i++) {
        unknowns[i] += nudge;
        predict(p, unknowns, slopes[i]);
        unknowns[i] -= nudge;
        for (int m = 0; m < p->n_mics; m++)
            slopes[i][m] = (slopes[i][m] - p->paths[m] + misfits[m]) / nudge;
        rows[i][i] = damping + scatter * scatter;
    }
    for (int m = 0; m < p->n_mics; m++) {
        const double weight = 1 / pow(1 + pow(misfits[m] / (3 * scatter), 2), 2);
        for (int i = 0; i < N_UNKNOWNS; i++)
            for (int j = 0; j <= N_UNKNOWNS; j++)
                rows[i][j] += weight * slopes[i][m] * (j < N_UNKNOWNS ? slopes[j][m] : misfits[m]);
    }
    solve(rows);
    for (int i = 0; i < N_UNKNOWNS; i++)
        unknowns[i] += fmax(-longest_step, fmin(rows[i][N_UNKNOWNS], longest_step));
    unknowns[NEARNESS] = fmin(fmax(unknowns[NEARNESS], 0), nearest);
}

void wavefront_fit(const path_set *measured, wavefront *wave)
{
    problem p = {measured->n_mics};
    double middle_m[3], unknowns[N_UNKNOWNS] = {0}, misfits[BC_MAX_MICS];
    aperture_find_middle((const double *)measured->positions_m, p.n_mics, middle_m);
    for (int m = 0; m < p.n_mics; m++) {
        for (int axis = 0; axis < 3; axis++)
            p.positions[m][axis] =
                (measured->positions_m[m][axis] - middle_m[axis]) / measured->aperture_m;
        p.paths[m] = measured->paths_m[m] / measured->aperture_m;
    }
    search(&p, unknowns);
    for (int step = 0; step < N_STEPS; step++)
        improve(&p, unknowns);
    wave->scatter_m = measured->aperture_m * centre(&p, unknowns, misfits);
    find_direction(unknowns, wave->direction);
    for (int m = 0; m < p.n_mics; m++)
        wave->paths_m[m] = measured->paths_m[m] - measured->aperture_m * misfits[m];
}
