/* getopt_long is no help here: it takes abbreviations, and knows nothing of option files. */
#include "src/toolkit/settings/options.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 8 };

struct kept_text {
    kept_text *next;
    char text[];
};

typedef struct {
    settings *set;
    kept_text **store;
    const char *path; /* of the option file that is being read; NULL on the command line */
    int depth;
    bool is_command_line;
} reader;

/* With a `beside`, a relative path is made relative to that file. */
static const char *keep_path(kept_text **store, const char *beside, const char *text,
                             bc_error *error)
{
    const char *slash = beside && text[0] != '/' ? strrchr(beside, '/') : NULL;
    const int folder_length = slash ? (int)(slash + 1 - beside) : 0;
    const size_t size = folder_length + strlen(text) + 1;
    kept_text *kept = allocate(sizeof *kept + size, error);
    if (!kept)
        return NULL;
    snprintf(kept->text, size, "%.*s%s", folder_length, slash ? beside : "", text);
    kept->next = *store;
    *store = kept;
    return kept->text;
}

const char *options_keep(kept_text **store, const char *text, bc_error *error)
{
    return keep_path(store, NULL, text, error);
}

void options_free(kept_text *store)
{
    for (kept_text *next; store; store = next) {
        next = store->next;
        free(store);
    }
}

static void refuse_unknown(const settings *set, const char *word, size_t length, bc_error *error)
{
    const size_t n_dashes = strspn(word, "-");
    for (int i = 0; i < n_setting_rows && length > n_dashes; i++) {
        const setting_row *row = &setting_table[i];
        if (row->commands & set->commands &&
            strncasecmp(row->facts.name, word + n_dashes, length - n_dashes) == 0) {
            error_set(error, BC_ERROR_SETTING, "there is no option %.*s; did you mean --%s?",
                      (int)length, word, row->facts.name);
            return;
        }
    }
    error_set(error, BC_ERROR_SETTING, "there is no option %.*s; `beamcam %s --help` lists them",
              (int)length, word, *set->command_name ? set->command_name : "COMMAND");
}

static bool check_applies(const settings *set, const setting_row *row, bc_error *error)
{
    if (row->commands & set->commands)
        return true;
    char other[TEXT_CHOICE_SIZE];
    return FAIL(error, BC_ERROR_SETTING,
                "%s has no option --%s, though %s has; `beamcam %s --help` lists its own",
                set->command_name, row->facts.name,
                text_choice(COMMAND_NAMES, __builtin_ctz(row->commands), other), set->command_name);
}

const setting_row *options_find(const settings *set, const char *name, bc_error *error)
{
    const setting_row *row = name ? table_find(name, strlen(name)) : NULL;
    if (!row)
        error_set(error, BC_ERROR_SETTING,
                  "there is no setting '%s'; give an option's whole name without its dashes, or "
                  "give an input to bc_session_set_input",
                  name ? name : "");
    return row && check_applies(set, row, error) ? row : NULL;
}

/* Finds the option that the first `length` bytes of a word name. A switch gets its value. */
static const setting_row *find_option(const settings *set, const char *word, size_t length,
                                      const char **value, bc_error *error)
{
    const setting_row *row = NULL;
    *value = "on";
    if (length == 2 && strncmp(word, "-o", 2) == 0)
        return table_find("output", strlen("output"));
    if (length > 2 && strncmp(word, "--", 2) == 0)
        row = table_find(word + 2, length - 2);
    if (!row && length > 5 && strncmp(word, "--no-", 5) == 0) {
        row = table_find(word + 5, length - 5);
        row = row && row->facts.form ? NULL : row;
        *value = "off";
    }
    if (!row)
        refuse_unknown(set, word, length, error);
    return row;
}

static bool apply(const reader *r, const setting_row *row, const char *text, bc_error *error)
{
    const bc_setting *facts = &row->facts;
    const bool is_file = row->is_path && !array_is_built_in(text) && !strstr(text, "://") &&
                         strcmp(text, "none") != 0;
    if (row->kind->borrows_text)
        text = keep_path(r->store, is_file ? r->path : NULL, text, error);
    if (!text)
        return false;
    r->set->is_given[row - setting_table] = true;
    r->set->is_from_file[row - setting_table] = r->path != NULL;
    r->set->is_typed[row - setting_table] =
        r->is_command_line && (facts->form || strcmp(text, "on") == 0);
    if (row->kind->read(row, text, r->set)) {
        /* A session with no command does not know yet whether the region will count. */
        if (row->kind == &as_region)
            r->set->areas.items[r->set->areas.count - 1].is_from_file = r->path != NULL;
        return true;
    }
    if (!row->expected && row->least != row->most)
        return FAIL(error, BC_ERROR_SETTING, "--%s is '%s'; give a number from %g to %g",
                    facts->name, text, row->least, row->most);
    const char *form = facts->form ? facts->form : "on or off";
    return FAIL(error, BC_ERROR_SETTING, "--%s is '%s'; give %s", facts->name, text,
                row->expected ? row->expected : form);
}

bool options_apply(settings *set, kept_text **store, const setting_row *row, const char *text,
                   bc_error *error)
{
    return apply(&(reader){set, store}, row, text, error);
}

static bool check_value(const bc_setting *facts, bool has_value, bc_error *error)
{
    if (!facts->form && has_value)
        return FAIL(error, BC_ERROR_SETTING, "--%s takes no value; --no-%s turns it off",
                    facts->name, facts->name);
    if (facts->form && !has_value)
        return FAIL(error, BC_ERROR_SETTING, "--%s needs a value: %s", facts->name, facts->form);
    return true;
}

/* Quotes keep a # or spaces at the ends as part of a value. */
static char *cut_value(char *text)
{
    text = text_trim(text);
    const char quote = text[0];
    for (char *end = text; (quote == '"' || quote == '\'') && (end = strchr(end + 1, quote));) {
        const char next = end[1 + strspn(end + 1, " \t")];
        if (next == '\0' || next == '#') {
            *end = '\0';
            return text + 1;
        }
    }
    for (char *mark = text; (mark = strchr(mark, '#')); mark++)
        if (mark == text || mark[-1] == ' ' || mark[-1] == '\t') {
            *mark = '\0';
            break;
        }
    return text_trim(text);
}

static bool read_line(const reader *r, char *line, bc_error *error)
{
    if (line[0] != '-')
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.60s' is no option; begin the line with --, or with # for a comment", line);
    const size_t length = strcspn(line, "= \t");
    const char *of_switch;
    const setting_row *row = find_option(r->set, line, length, &of_switch, error);
    if (!row)
        return false;
    char *rest = line + length + strspn(line + length, " \t");
    const bool is_quoted = strspn(rest + strspn(rest, "= \t"), "\"'") > 0;
    rest = cut_value(rest + (*rest == '='));
    if (!is_quoted && (strstr(rest, " --") || strncmp(rest, "--", 2) == 0))
        return FAIL(error, BC_ERROR_SETTING, "put each option on a line of its own");
    if (!check_value(&row->facts, *rest || (is_quoted && row->kind == &as_line), error))
        return false;
    /* One file may describe a rig to several commands. */
    if (!(row->commands & ~row->not_from_files & r->set->commands))
        return true;
    return apply(r, row, row->facts.form ? rest : of_switch, error);
}

static bool read_file(const reader *from, const char *name, // NOLINT(misc-no-recursion)
                      bc_error *error)
{
    settings *set = from->set;
    if (from->depth == MAX_DEPTH || set->n_files_read == MAX_FILES_READ)
        return FAIL(
            error, BC_ERROR_SETTING,
            "@%s passes the limit of %d option files, nested %d deep; does a file name itself?",
            name, MAX_FILES_READ, MAX_DEPTH);
    const reader here = {set, from->store, keep_path(from->store, from->path, name, error),
                         from->depth + 1};
    if (!here.path)
        return false;
    set->files_read[set->n_files_read++] = here.path;
    char *text = text_read(here.path, error), *rest = text, *line;
    bool is_read = text != NULL;
    for (int number = 1; is_read && (line = text_next_line(&rest)); number++) {
        line = text_trim(line);
        if (line[0] == '@') {
            is_read = read_file(&here, cut_value(line + 1), error);
        } else if (line[0] && line[0] != '#' && !read_line(&here, line, error)) {
            error_prefix(error, "%s, line %d", here.path, number);
            is_read = false;
        }
    }
    free(text);
    return is_read;
}

int options_read(settings *set, kept_text **store, int n_words, const char *const *words,
                 bc_error *error)
{
    const reader r = {set, store, .is_command_line = true};
    const char *word = n_words > 0 ? words[0] : "", *value;
    if (word[0] == '@')
        return read_file(&r, word + 1, error) ? 1 : -1;
    const size_t length = strcspn(word, "=");
    const setting_row *row = find_option(set, word, length, &value, error);
    if (!row || !check_applies(set, row, error))
        return -1;
    const bool takes_next = row->facts.form && !word[length] && n_words > 1;
    if (!check_value(&row->facts, word[length] || takes_next, error))
        return -1;
    if (row->facts.form)
        value = takes_next ? words[1] : word + length + 1;
    return apply(&r, row, value, error) ? 1 + takes_next : -1;
}

/* cut_value takes a quote that a # follows for the value's end. */
static bool can_quote(const char *text, char quote)
{
    for (const char *at = text; (at = strchr(at, quote)); at++)
        if (at[1 + strspn(at + 1, " \t")] == '#')
            return false;
    return true;
}

static void write_option(FILE *file, const bc_setting *facts, const char *text)
{
    const size_t length = strlen(text);
    const bool needs_quotes = strpbrk(text, "#\"'\t") || strstr(text, "--") || length == 0 ||
                              strchr(" =", text[0]) || text[length - 1] == ' ';
    const char *quote = strchr(text, '"') && can_quote(text, '\'') ? "'" : "\"";
    if (!facts->form)
        fprintf(file, "--%s%s\n", strcmp(text, "on") == 0 ? "" : "no-", facts->name);
    else if (strpbrk(text, "\r\n") || !can_quote(text, *quote))
        fprintf(file, "# Give --%s yourself: an option file cannot hold its value.\n", facts->name);
    else if (needs_quotes)
        fprintf(file, "--%s %s%s%s\n", facts->name, quote, text, quote);
    else
        fprintf(file, "--%s %s\n", facts->name, text);
}

static bool is_stored(const settings *set, const setting_row *row, bool with_stretch)
{
    if (row->offset == offsetof(settings, start_s) || row->offset == offsetof(settings, duration_s))
        return with_stretch && row->commands & set->commands;
    /* The default rate is only what is asked of a card, and need not be the sound's. */
    if (row->offset == offsetof(settings, rate_hz))
        return IS_GIVEN(set, rate_hz);
    return row->commands & set->commands && !row->is_unstored;
}

/* Points are written with the regions, since their order is that of a spectrum's columns. */
static void write_row(FILE *file, const settings *set, const setting_row *row)
{
    char room[VALUE_TEXT_SIZE];
    const char *text;
    if (row->kind == &as_region) {
        const setting_row *of_points = table_find("at", strlen("at"));
        for (const area *part = set->areas.items; part < set->areas.items + set->areas.count;
             part++)
            write_option(file, part->shape == AREA_POINT ? &of_points->facts : &row->facts,
                         part->text);
    } else if (row->offset == offsetof(settings, array) && set->array == settings_positions_name) {
        fputs("# Give --array yourself: the positions were given as numbers.\n", file);
    } else if (row->kind != &as_point) {
        for (int index = 0; (text = table_write(set, row, index, room)); index++)
            write_option(file, &row->facts, text);
    }
}

char *options_write(const settings *set, bool with_stretch, bc_error *error)
{
    char *whole = NULL;
    size_t size;
    FILE *file = open_memstream(&whole, &size);
    for (int i = 0; file && i < n_setting_rows; i++) {
        const setting_row *row = &setting_table[i];
        if (is_stored(set, row, with_stretch))
            write_row(file, set, row);
    }
    if (file && fclose(file) == 0 && whole)
        return whole;
    free(whole);
    (void)FAIL_MEMORY(error);
    return NULL;
}
