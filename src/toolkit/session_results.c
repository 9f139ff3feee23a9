/* The forms of a job's result: its powers, its picture and its files. */
#include "display/draw/document.h"
#include "display/draw/utf8.h"
#include "src/common/level.h"
#include "src/io/export/png_file.h"
#include "src/toolkit/session.h"

static bool check_result(const bc_session *session, bool has_it, const char *what, bc_error *error)
{
    if (!session->job)
        return FAIL(error, BC_ERROR_SETTING,
                    "there is no result; run a job such as bc_session_map first");
    if (!has_it)
        return FAIL(error, BC_ERROR_SETTING, "%s gives no %s", session->used.command_name, what);
    return true;
}

const float *bc_session_power(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    if (!check_result(session, session->job && session->kind->power, "map", error))
        return NULL;
    return session->kind->power(session->job, error);
}

void bc_levels_from_powers(float *values, size_t count, double reference_power)
{
    const level_unit unit = {.reference_power = reference_power};
    for (size_t i = 0; i < count; i++)
        values[i] = (float)level_from_power(unit, values[i]);
}

static canvas *find_pixels(bc_session *session, double scale, bc_error *error)
{
    if (!session->sheet || session->sheet->scale != scale) {
        canvas_destroy(session->sheet);
        session->sheet = canvas_create(scale, error);
    }
    return session->sheet;
}

static bool draw(bc_session *session, canvas *sheet, char description[DESCRIPTION_SIZE],
                 bc_error *error)
{
    return session->kind->draw(session->job, sheet, description, error) &&
           canvas_finish(sheet, error);
}

const bc_picture *bc_session_draw(bc_session *session, double scale, bc_error *error)
{
    SESSION_ENTER(session);
    char description[DESCRIPTION_SIZE];
    if (!check_result(session, session->job && session->kind->draw, "picture", error))
        return NULL;
    if (!(scale >= 0.1 && scale <= 10)) {
        error_set(error, BC_ERROR_SETTING, "the picture's scale is %g; give 0.1 to 10", scale);
        return NULL;
    }
    canvas *sheet = find_pixels(session, scale, error);
    if (!sheet || !draw(session, sheet, description, error))
        return NULL;
    session->picture =
        (bc_picture){sizeof(bc_picture), sheet->n_cols, sheet->n_rows, sheet->pixels};
    return &session->picture;
}

static bool write_png(bc_session *session, const canvas *sheet, const char *const labels[N_LABELS],
                      FILE *file, bc_error *error)
{
    char title[UTF8_GROWTH * MAX_TITLE_BYTES + 1], description[UTF8_GROWTH * DESCRIPTION_SIZE];
    char software[] = PNG_FILE_OUR_NAME, *finding = NULL;
    if (session->kind->describe && !session->kind->describe(session->job, &finding, error))
        return false;
    utf8_mend(labels[LABEL_TITLE], title, sizeof title);
    utf8_mend(labels[LABEL_DESCRIPTION], description, sizeof description);
    const png_file content = {
        sheet->pixels,
        sheet->n_cols,
        sheet->n_rows,
        {software, description, (char *)labels[LABEL_SETTINGS], title, finding}};
    const bool is_written = png_file_write(file, &content, error);
    free(finding);
    return is_written;
}

/* The settings go into the file, so that the picture can be made again. */
static bool write_picture(bc_session *session, const char *format, FILE *file, bc_error *error)
{
    const bool is_png = has_extension(format, ".png");
    char description[DESCRIPTION_SIZE];
    document paged = {has_extension(format, ".pdf") ? DOCUMENT_PDF : DOCUMENT_SVG, file};
    canvas *sheet = is_png ? canvas_create(1, error) : document_create_canvas(&paged, error);
    const bool is_drawn = sheet && draw(session, sheet, description, error);
    char *text = is_drawn ? options_write(&session->used, true, error) : NULL;
    const char *const labels[N_LABELS] = {settings_title(&session->used, ""), description, text};
    const bool is_written = text && (is_png ? write_png(session, sheet, labels, file, error)
                                            : document_write(&paged, sheet, labels, error));
    free(text);
    canvas_destroy(sheet);
    return is_written;
}

static bool write_result(bc_session *session, const char *format, FILE *file, bc_error *error)
{
    if (has_any_extension(format, PICTURE_FORMATS) && session->kind->draw)
        return write_picture(session, format, file, error);
    return session->kind->write(session->job, format, file, error);
}

bool session_save(bc_session *session, const char *path, bc_error *error)
{
    output *out = &session->out;
    if (!output_open(out, path, error))
        return false;
    /* Where the file is at fault, closing it gives the system's reason. */
    const bool is_written = write_result(session, path, out->file, error);
    return output_close(out, is_written || ferror(out->file), error);
}

bool session_save_outputs(bc_session *session, bc_error *error)
{
    for (int i = 0; i < session->used.outputs.count; i++)
        if (!session_save(session, session->used.outputs.items[i], error))
            return false;
    return true;
}

static bool check_format(const bc_session *session, const char *name, bc_error *error)
{
    if (!check_result(session, session->job && session->kind->formats, "further file", error))
        return false;
    if (!name || !has_any_extension(name, session->kind->formats))
        return FAIL(error, BC_ERROR_SETTING, "'%s' has no extension that %s writes; give one of %s",
                    name ? name : "", session->used.command_name, session->kind->formats);
    return true;
}

bool bc_session_save(bc_session *session, const char *path, bc_error *error)
{
    SESSION_ENTER(session);
    if (!check_format(session, path, error) || !outputs_check_path(&session->used, path, error))
        return false;
    return session_save(session, path, error);
}

bool bc_session_write(bc_session *session, const char *format, FILE *stream, bc_error *error)
{
    SESSION_ENTER(session);
    if (!stream)
        return FAIL(error, BC_ERROR_SETTING, "the stream is NULL; give one that is open");
    return check_format(session, format, error) && write_result(session, format, stream, error);
}

const char *bc_session_bytes(bc_session *session, const char *format, size_t *size, bc_error *error)
{
    free(session->bytes);
    session->bytes = NULL;
    FILE *stream = open_memstream(&session->bytes, size);
    if (!stream) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    const bool is_written = bc_session_write(session, format, stream, error),
               has_failed = ferror(stream);
    if ((fclose(stream) != 0 || has_failed || !session->bytes) && is_written) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    return is_written ? session->bytes : NULL;
}
