/* A volume or a plane that faces the array, as VTK's XML image data, which ParaView opens. */
#ifndef BEAMCAM_VTI_H
#define BEAMCAM_VTI_H

#include "src/io/export/export.h"

/* Refuses a focus whose points lie on no such grid. */
bool vti_check(const bc_info *info, bc_error *error);

/* Each map gives the arrays level_db and power; with bands, their names end in the frequency. */
void vti_write(FILE *file, const map_stack *stack);

#endif
