#include "display/draw/colormap.h"

#include <math.h>

enum { N_ANCHORS = 17 };

/* Even samples of each map. Inferno, viridis and magma are by Nathaniel J. Smith, Stefan van der
 * Walt and Eric Firing (CC0); cividis is by Jamie R. Nuñez, Christopher R. Anderton and Ryan S.
 * Renslow. */
static const uint32_t anchors[N_COLORMAPS][N_ANCHORS] = {
    {0x000004, 0x0B0724, 0x210C4A, 0x3D0965, 0x57106E, 0x71196E, 0x8A226A, 0xA32C61, 0xBC3754,
     0xD24644, 0xE45A31, 0xF1731D, 0xF98E09, 0xFCAC11, 0xF9CB35, 0xF2EA69, 0xFCFFA4},
    {0x440154, 0x48186A, 0x472D7B, 0x424086, 0x3B528B, 0x33638D, 0x2C728E, 0x26828E, 0x21918C,
     0x1FA088, 0x28AE80, 0x3FBC73, 0x5EC962, 0x84D44B, 0xADDC30, 0xD8E219, 0xFDE725},
    {0x000004, 0x0A0822, 0x1D1147, 0x36106B, 0x51127C, 0x6A1C81, 0x832681, 0x9C2E7F, 0xB73779,
     0xD0416F, 0xE75263, 0xF56B5C, 0xFC8961, 0xFEA772, 0xFEC488, 0xFDE2A3, 0xFCFDBF},
    {0x00224E, 0x002E6A, 0x1A386F, 0x32436D, 0x434E6C, 0x535A6D, 0x61656F, 0x6F7073, 0x7D7C78,
     0x8C8878, 0x9B9476, 0xABA072, 0xBCAE6C, 0xCDBB63, 0xDEC958, 0xF0D846, 0xFEE838},
    {0x000000, 0x101010, 0x202020, 0x303030, 0x404040, 0x505050, 0x606060, 0x707070, 0x808080,
     0x8F8F8F, 0x9F9F9F, 0xAFAFAF, 0xBFBFBF, 0xCFCFCF, 0xDFDFDF, 0xEFEFEF, 0xFFFFFF},
};

void colormap_fill(int colormap, uint32_t palette[BC_N_COLOURS])
{
    for (int i = 1; i < BC_N_COLOURS; i++) {
        const double position = (i - 1.0) / (BC_N_COLOURS - 2) * (N_ANCHORS - 1);
        const int below = (int)fmin(position, N_ANCHORS - 2);
        palette[i] = 0xFF000000;
        for (int shift = 0; shift < 24; shift += 8) {
            const double low = anchors[colormap][below] >> shift & 0xFF;
            const double high = anchors[colormap][below + 1] >> shift & 0xFF;
            palette[i] |= (uint32_t)lround(low + (high - low) * (position - below)) << shift;
        }
    }
    palette[0] = palette[1];
}

void colormap_fade(uint32_t palette[BC_N_COLOURS], double opacity)
{
    for (int i = 0; i < BC_N_COLOURS; i++) {
        const double share = fmin(fmax(i - 1, 0) / (BC_N_COLOURS / 2.0), 1);
        palette[i] = (uint32_t)(255 * opacity * share) << 24 | (palette[i] & 0xFFFFFF);
    }
}
