#include "display/draw/font.h"

#include <cairo-ft.h>
#include <pthread.h>

__asm__(".pushsection .rodata\n"
        "font_start: .incbin \"" FONT_PATH "\"\n"
        "font_end:\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const FT_Byte font_start[], font_end[];

/* cairo's caches hold on to a face after its last user has gone, so a face for each picture would
 * pile up there. One serves them all, and cairo takes turns with it between threads. */
static pthread_mutex_t face_lock = PTHREAD_MUTEX_INITIALIZER;
static cairo_font_face_t *shared_face;

static cairo_font_face_t *load_face(bc_error *error)
{
    const FT_Long n_bytes = (FT_Long)((uintptr_t)font_end - (uintptr_t)font_start);
    FT_Library library = NULL;
    FT_Face outlines = NULL;
    FT_Error fault = FT_Init_FreeType(&library);
    if (!fault)
        fault = FT_New_Memory_Face(library, font_start, n_bytes, 0, &outlines);
    if (!fault) {
        cairo_font_face_t *face = cairo_ft_font_face_create_for_ft_face(outlines, 0);
        if (cairo_font_face_status(face) == CAIRO_STATUS_SUCCESS)
            return face;
    }
    FT_Done_FreeType(library);
    if (!fault || fault == FT_Err_Out_Of_Memory)
        (void)FAIL_MEMORY(error);
    else
        error_set(error, BC_ERROR_SYSTEM,
                  "cannot load the font %s (FreeType's error %d); build with FONT= a TrueType file",
                  FONT_PATH, fault);
    return NULL;
}

cairo_font_face_t *font_find_face(bc_error *error)
{
    pthread_mutex_lock(&face_lock);
    if (!shared_face)
        shared_face = load_face(error);
    cairo_font_face_t *face = shared_face;
    pthread_mutex_unlock(&face_lock);
    return face;
}
