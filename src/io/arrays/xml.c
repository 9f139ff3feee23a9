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
    bool has_failed, is_hark, has_hark_list;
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

static bool read_item(reader *r, const char *element, const char **attributes)
{
    if (r->count == BC_MAX_MICS)
        return FAIL(r->error, BC_ERROR_INPUT, "there are over %d <%s> elements, which is the limit",
                    BC_MAX_MICS, element);
    for (int i = 0; i < r->n_names; i++) {
        const char *text = find_attribute(attributes, r->names[i]);
        if (!text)
            return FAIL(r->error, BC_ERROR_INPUT,
                        "this <%s> has no %s=\"...\"; is it the right file?", element, r->names[i]);
        double *value = &r->values[r->count * r->n_names + i];
        if (isnan(*value = row_read_number(text)))
            return FAIL(r->error, BC_ERROR_INPUT, "%s is '%.40s'; give a number", r->names[i],
                        text);
    }
    const char *name = find_attribute(attributes, r->is_hark ? "id" : "name");
    r->labels[r->count] = name ? labels_read(name) : NAN;
    r->lines[r->count++] = (int)find_line(r->parser);
    return true;
}

/* HARK lists the places of its sources in the same form. */
static bool check_hark_list(reader *r, const char **attributes)
{
    const char *type = find_attribute(attributes, "type"),
               *coordinates = find_attribute(attributes, "coordinate");
    if (type && strcasecmp(type, "microphone") != 0)
        return FAIL(r->error, BC_ERROR_INPUT,
                    "these <positions> have the type '%.40s'; give HARK's file of type microphone",
                    type);
    if (coordinates && strcasecmp(coordinates, "cartesian") != 0)
        return FAIL(r->error, BC_ERROR_INPUT,
                    "these <positions> have '%.40s' coordinates; give cartesian ones", coordinates);
    if (r->has_hark_list)
        return FAIL(r->error, BC_ERROR_INPUT, "this is a second list of <positions>; keep one");
    r->has_hark_list = true;
    return true;
}

static bool read_element(reader *r, const char *name, const char **attributes)
{
    r->is_hark |= strcasecmp(name, "hark_xml") == 0;
    if (r->is_hark && strcasecmp(name, "positions") == 0)
        return check_hark_list(r, attributes);
    const char *item = r->is_hark ? "position" : "pos";
    return strcasecmp(name, item) != 0 || read_item(r, item, attributes);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    reader *r = context;
    if (r->has_failed || read_element(r, name, attributes))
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
    if (r.has_failed ||
        !labels_check_order(r.labels, r.lines, r.count, r.is_hark ? "its id" : "its Name", error))
        return -1;
    return r.count;
}
