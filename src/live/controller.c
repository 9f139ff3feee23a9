#include "src/live/controller.h"

#include "src/common/clock.h"

#include <stdarg.h>

static const double message_s = 5;

void controller_say(controller *c, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(c->board.message, sizeof c->board.message, format, args);
    va_end(args);
    c->message_until_s = clock_now_s() + message_s;
}

void controller_warn(controller *c, const notice *failure)
{
    controller_say(c, "%s", failure->text);
    session_tell(c->job.session, failure);
}
