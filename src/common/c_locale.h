/* Numbers are read and written with a decimal point, whatever locale the calling program has set.
 */
#ifndef BEAMCAM_C_LOCALE_H
#define BEAMCAM_C_LOCALE_H

#include <locale.h>

/* Returns the thread's locale before. The C libraries keep one static object for "C", so this
 * cannot fail and there is nothing to free. */
static inline locale_t c_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void c_locale_leave(const locale_t *before)
{
    uselocale(*before);
}

/* Puts this thread into the C locale until the enclosing block ends. */
#define IN_C_LOCALE                                                                                \
    __attribute__((cleanup(c_locale_leave), unused)) const locale_t caller_locale = c_locale_enter()

#endif
