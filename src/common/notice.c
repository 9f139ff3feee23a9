#include "src/common/notice.h"

#include "src/common/c_locale.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void format_text(char *text, size_t size,
                                                              const char *format, va_list args)
{
    IN_C_LOCALE;
    vsnprintf(text, size, format, args);
}

void notice_set(notice *to, const char *code, const char *format, ...)
{
    notice made = {code};
    va_list args;
    va_start(args, format);
    format_text(made.text, sizeof made.text, format, args);
    va_end(args);
    *to = made;
}

void notice_set_remedy(notice *to, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    format_text(to->remedy, sizeof to->remedy, format, args);
    va_end(args);
}

void notice_set_channel(notice *to, int channel)
{
    to->n_channels = 1;
    to->channel = channel;
}

bc_notice notice_view(const notice *from)
{
    return (bc_notice){sizeof(bc_notice), from->code,     from->text,
                       from->remedy,      &from->channel, from->n_channels};
}

notice *bunch_raise(notice_bunch *bunch, const char *code, const char *format, ...)
{
    const int place = bunch->count < BUNCH_NOTICES ? bunch->count : BUNCH_NOTICES - 1;
    notice *made = &bunch->items[place];
    *made = (notice){code};
    va_list args;
    va_start(args, format);
    format_text(made->text, sizeof made->text, format, args);
    va_end(args);
    __atomic_store_n(&bunch->count, place + 1, __ATOMIC_RELEASE);
    return made;
}

int bunch_count(const notice_bunch *bunch)
{
    return __atomic_load_n(&bunch->count, __ATOMIC_ACQUIRE);
}

void notices_clear(notice_list *list)
{
    list->count = 0;
    list->n_stored = 0;
    list->items[0] = NULL;
    list->texts[0] = NULL;
}

static void *store(notice_list *list, const void *bytes, size_t count)
{
    void *copy = memcpy(list->store + list->n_stored, bytes, count);
    list->n_stored += (count / _Alignof(bc_notice) + 1) * _Alignof(bc_notice);
    return copy;
}

void notices_insert(notice_list *list, int place, bc_notice item)
{
    if (!item.code || list->count == MAX_NOTICES)
        return;
    const size_t text_size = strlen(item.text) + 1, remedy_size = strlen(item.remedy) + 1;
    const size_t channels_size = item.n_channels * sizeof *item.channels;
    const size_t padded_size =
        sizeof item + text_size + remedy_size + channels_size + 4 * _Alignof(bc_notice);
    if (list->n_stored + padded_size > sizeof list->store)
        return;
    item.text = store(list, item.text, text_size);
    item.remedy = store(list, item.remedy, remedy_size);
    item.channels = item.n_channels > 0 ? store(list, item.channels, channels_size) : NULL;
    for (int i = ++list->count; i > place; i--) {
        list->items[i] = list->items[i - 1];
        list->texts[i] = list->texts[i - 1];
    }
    list->items[place] = store(list, &item, sizeof item);
    list->texts[place] = item.text;
}

void notices_insert_bunch(notice_list *list, int place, const notice_bunch *bunch)
{
    for (int i = bunch_count(bunch) - 1; i >= 0; i--)
        notices_insert(list, place, notice_view(&bunch->items[i]));
}

void notices_remove(notice_list *list, int place)
{
    for (int i = place; i < list->count; i++) {
        list->items[i] = list->items[i + 1];
        list->texts[i] = list->texts[i + 1];
    }
    list->count--;
}

void notices_add(notice_list *list, const notice *item)
{
    notices_insert(list, list->count, notice_view(item));
}

void notices_raise(notice_list *list, const char *code, const char *format, ...)
{
    notice made = {code};
    va_list args;
    va_start(args, format);
    format_text(made.text, sizeof made.text, format, args);
    va_end(args);
    notices_add(list, &made);
}

bool notices_cover(const notice_list *list, const bc_notice *item)
{
    bool has_code = false, is_named[BC_MAX_MICS] = {false};
    for (const bc_notice *const *known = list->items; *known; known++) {
        if (strcmp((*known)->code, item->code) != 0)
            continue;
        has_code = true;
        for (int i = 0; i < (*known)->n_channels; i++)
            is_named[(*known)->channels[i]] = true;
    }
    for (int i = 0; i < item->n_channels; i++)
        if (!is_named[item->channels[i]])
            return false;
    return has_code;
}
