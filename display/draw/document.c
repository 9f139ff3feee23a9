#include "display/draw/document.h"

#include "display/draw/utf8.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <string.h>

static const double points_per_unit = 72.0 / 96;

static cairo_status_t write_bytes(void *context, const unsigned char *bytes, unsigned length)
{
    document *to = context;
    for (; length > 0 && to->n_tags_to_drop > 0; length--)
        to->n_tags_to_drop -= *bytes++ == '>';
    return fwrite(bytes, 1, length, to->file) == length ? CAIRO_STATUS_SUCCESS
                                                        : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_surface_t *open_page(void *context, double width, double height)
{
    document *to = context;
    if (to->format == DOCUMENT_PDF)
        return cairo_pdf_surface_create_for_stream(write_bytes, to, width, height);
    return cairo_svg_surface_create_for_stream(write_bytes, to, width, height);
}

canvas *document_create_canvas(document *to, bc_error *error)
{
    return canvas_create_page(open_page, to, to->format == DOCUMENT_PDF ? points_per_unit : 1,
                              error);
}

static void write_element(FILE *file, const char *name, const char *text)
{
    fprintf(file, "\n<%s>", name);
    for (; *text; text++)
        if (strchr("<>&", *text))
            fputs(*text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;", file);
        else
            fputc(*text, file);
    fprintf(file, "</%s>", name);
}

/* cairo cannot label an SVG, and its releases differ in the page's unit. So the declaration and the
 * opening tag are written here, before cairo has written anything, and its own two are dropped. */
static void label_svg(document *to, const canvas *sheet, char *const labels[N_LABELS])
{
    static const char *const elements[N_LABELS] = {"title", "desc", "metadata"};
    fprintf(to->file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" "
            "xmlns:xlink=\"http://www.w3.org/1999/xlink\" version=\"1.1\" width=\"%d\" "
            "height=\"%d\" viewBox=\"0 0 %d %d\">",
            sheet->width, sheet->height, sheet->width, sheet->height);
    for (int i = 0; i < N_LABELS; i++)
        if (*labels[i])
            write_element(to->file, elements[i], labels[i]);
    to->n_tags_to_drop = 2;
}

static void label_pdf(cairo_surface_t *page, char *const labels[N_LABELS])
{
    static const cairo_pdf_metadata_t fields[N_LABELS] = {
        CAIRO_PDF_METADATA_TITLE, CAIRO_PDF_METADATA_SUBJECT, CAIRO_PDF_METADATA_KEYWORDS};
    for (int i = 0; i < N_LABELS; i++)
        if (*labels[i])
            cairo_pdf_surface_set_metadata(page, fields[i], labels[i]);
    cairo_pdf_surface_set_metadata(page, CAIRO_PDF_METADATA_CREATOR, "beamcam");
    /* With no date, each run gives the same bytes. */
    cairo_pdf_surface_set_metadata(page, CAIRO_PDF_METADATA_CREATE_DATE, "");
}

static bool write_page(document *to, const canvas *sheet, char *const labels[N_LABELS],
                       bc_error *error)
{
    const bool is_pdf = to->format == DOCUMENT_PDF;
    cairo_surface_t *page = cairo_get_target(sheet->pen);
    if (is_pdf)
        label_pdf(page, labels);
    else
        label_svg(to, sheet, labels);
    cairo_surface_finish(page);
    const cairo_status_t status = cairo_surface_status(page);
    if (status != CAIRO_STATUS_SUCCESS)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot write the %s: %s", is_pdf ? "PDF" : "SVG",
                    cairo_status_to_string(status));
    return true;
}

bool document_write(document *to, const canvas *sheet, const char *const labels[N_LABELS],
                    bc_error *error)
{
    char *mended[N_LABELS] = {0};
    bool has_labels = true;
    for (int i = 0; has_labels && i < N_LABELS; i++) {
        const size_t size = UTF8_GROWTH * strlen(labels[i]) + 1;
        mended[i] = allocate(size, error);
        has_labels = mended[i] != NULL;
        if (has_labels)
            utf8_mend(labels[i], mended[i], size);
    }
    const bool is_written = has_labels && write_page(to, sheet, mended, error);
    for (int i = 0; i < N_LABELS; i++)
        free(mended[i]);
    return is_written;
}
