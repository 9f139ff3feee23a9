#include "src/io/arrays/xml.h"

#include "src/io/arrays/labels.h"
#include "src/io/arrays/row.h"

#include <expat.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    XML_Parser parser;
    const char *const *names;
    int n_names, count;
    double *values;
    bc_error *error;
    bool has_failed;
    int lines[BC_MAX_MICS];
    double labels[BC_MAX_MICS];
} reader;

/* New releases of expat prefer a 64-bit form, which old ones lack and no file of ours needs. */
static unsigned long find_line(XML_Parser parser)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return XML_GetCurrentLineNumber(parser);
#pragma GCC diagnostic pop
}

bool xml_is_xml(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '<';
}

/* Its value, or NULL. */
static const char *find_attribute(const char **attributes, const char *name)
{
    while (attributes[0] && strcasecmp(attributes[0], name) != 0)
        attributes += 2;
    return attributes[0] ? attributes[1] : NULL;
}

static bool read_item(reader *r, const char **attributes)
{
    if (r->count == BC_MAX_MICS)
        return FAIL(r->error, BC_ERROR_INPUT,
                    "there are over %d <pos> elements, which is the limit", BC_MAX_MICS);
    for (int i = 0; i < r->n_names; i++) {
        const char *text = find_attribute(attributes, r->names[i]);
        if (!text)
            return FAIL(r->error, BC_ERROR_INPUT,
                        "this <pos> has no %s=\"...\"; is it the right file?", r->names[i]);
        double *value = &r->values[r->count * r->n_names + i];
        if (isnan(*value = row_read_number(text)))
            return FAIL(r->error, BC_ERROR_INPUT, "%s is '%.40s'; give a number", r->names[i],
                        text);
    }
    const char *name = find_attribute(attributes, "name");
    r->labels[r->count] = name ? labels_read(name) : NAN;
    r->lines[r->count++] = (int)find_line(r->parser);
    return true;
}

static void start_element(void *context, const char *name, const char **attributes)
{
    reader *r = context;
    if (r->has_failed || strcasecmp(name, "pos") != 0 || read_item(r, attributes))
        return;
    r->has_failed = true;
    error_prefix(r->error, "line %lu", find_line(r->parser));
}

int xml_read_items(const char *text, const char *const *names, int n_names, double *values,
                   bc_error *error)
{
    reader r = {XML_ParserCreate(NULL), names, n_names, 0, values, error};
    if (!r.parser) {
        (void)FAIL_MEMORY(error);
        return -1;
    }
    XML_SetUserData(r.parser, &r);
    XML_SetStartElementHandler(r.parser, start_element);
    text += strspn(text, " \t\r\n");
    if (XML_Parse(r.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK && !r.has_failed) {
        r.has_failed = true;
        error_set(error, BC_ERROR_INPUT, "line %lu: the XML is damaged (%s)", find_line(r.parser),
                  XML_ErrorString(XML_GetErrorCode(r.parser)));
    }
    XML_ParserFree(r.parser);
    if (r.has_failed || !labels_check_order(r.labels, r.lines, r.count, "its Name", error))
        return -1;
    return r.count;
}
