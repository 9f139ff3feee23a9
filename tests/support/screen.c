#include "tests/support/screen.h"

#include <arpa/inet.h>
#include <signal.h>
#include <unistd.h>

static pid_t server, program;

void screen_open(const char *arguments)
{
    if (run("command -v Xvfb xdotool xwd").status != 0)
        check_skip("Xvfb, xdotool or xwd is not installed");
    server =
        start("server", "exec Xvfb -displayfd 1 -screen 0 1400x1000x24 -nolisten tcp -noreset");
    setenv("DISPLAY",
           run_well("timeout 60 sh -c 'until [ -s server.out ]; do sleep 0.02; done' && "
                    "printf :%%d $(cat server.out)"),
           1);
    program = start("view", scratch_text("exec beamcam view %s", arguments));
    const outcome found =
        run("printf %%d $(timeout 60 xdotool search --sync --onlyvisible --name beamcam)");
    REQUIRE(strcmp(found.out, "0") != 0, "no window opened: %s", read_bytes("view.err", NULL));
    setenv("WINDOW", found.out, 1);
    /* With no window manager, keys go to the window under the pointer. */
    run_well("xdotool mousemove --window $WINDOW 5 5");
}

int screen_await(void)
{
    const pid_t ending = program;
    program = 0;
    return await(ending);
}

int screen_close(void **state)
{
    (void)state;
    if (program > 0 && kill(program, SIGKILL) == 0)
        await(program);
    if (server > 0 && kill(server, SIGTERM) == 0)
        await(server);
    program = server = 0;
    return unsetenv("DISPLAY");
}

image screen_shoot(void)
{
    enum { HEADER_SIZE, WIDTH = 4, HEIGHT, BITS_PER_PIXEL = 11, BYTES_PER_LINE, N_COLOURS = 19 };
    usleep(30000);
    run_well("xwd -silent -nobdrs -id $WINDOW -out shot.xwd");
    const uint32_t *header = (const void *)read_bytes("shot.xwd", NULL);
    const image shot = {(int)ntohl(header[WIDTH]), (int)ntohl(header[HEIGHT]),
                        scratch(sizeof(uint32_t) * ntohl(header[WIDTH]) * ntohl(header[HEIGHT]))};
    const size_t pixel_bytes = ntohl(header[BITS_PER_PIXEL]) / 8;
    const char *row =
        (const char *)header + ntohl(header[HEADER_SIZE]) + (size_t)12 * ntohl(header[N_COLOURS]);
    for (int y = 0; y < shot.height; y++, row += ntohl(header[BYTES_PER_LINE]))
        for (int x = 0; x < shot.width; x++)
            memcpy(&shot.pixels[y * shot.width + x], row + x * pixel_bytes, 3);
    return shot;
}
