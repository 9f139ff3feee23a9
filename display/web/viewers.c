#include "display/web/viewers.h"

#include "src/common/clock.h"

static const double memory_s = 5;

bool viewers_greet(viewers *all, int64_t id, bool listens, int most)
{
    const double now_s = clock_now_s();
    const bool has_room = viewers_count(all) < most;
    int place = -1;
    for (int i = 0; i < MAX_VIEWERS; i++) {
        const bool is_there = all->pages[i].until_s > now_s;
        if (is_there ? all->pages[i].id == id : place < 0 && has_room)
            place = i;
    }
    if (place < 0)
        return false;
    all->pages[place].id = id;
    all->pages[place].until_s = now_s + memory_s;
    all->pages[place].listens = listens;
    return true;
}

static int count(const viewers *all, bool only_listeners)
{
    const double now_s = clock_now_s();
    int total = 0;
    for (int i = 0; i < MAX_VIEWERS; i++)
        total += all->pages[i].until_s > now_s && (all->pages[i].listens || !only_listeners);
    return total;
}

int viewers_count(const viewers *all)
{
    return count(all, false);
}

bool viewers_has_listener(const viewers *all)
{
    return count(all, true) > 0;
}
