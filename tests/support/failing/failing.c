/* The program, run again and again with one more of its own allocations let through before one
 * fails. The linker sends main and the allocating calls of our objects here; those of libraries
 * stay theirs. Each run that meets the failure must end with status 1 and a message, free all that
 * it took, and leave the folder `out` empty. Prints how many there were. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int __real_main(int argc, char **argv), __wrap_main(int argc, char **argv);
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
int __real_posix_memalign(void **to, size_t alignment, size_t size),
    __wrap_posix_memalign(void **to, size_t alignment, size_t size);
char *__real_strdup(const char *text), *__wrap_strdup(const char *text);
__attribute__((format(printf, 2, 3))) int __wrap_asprintf(char **to, const char *format, ...);
FILE *__real_open_memstream(char **to, size_t *size),
    *__wrap_open_memstream(char **to, size_t *size);
void __real_free(void *memory), __wrap_free(void *memory);

enum { MAX_LIVE = 1 << 14 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live[MAX_LIVE];
static int n_live;
/* In memory that the parent shares. Below 0 once the failure has come. */
static int *n_to_pass;

static bool must_fail(void)
{
    pthread_mutex_lock(&lock);
    const bool is_due = (*n_to_pass)-- == 0;
    pthread_mutex_unlock(&lock);
    errno = is_due ? ENOMEM : errno;
    return is_due;
}

static void *replace(const void *old, void *memory)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; old && i < n_live; i++)
        if (live[i] == old)
            live[i] = live[--n_live];
    if (memory && n_live < MAX_LIVE)
        live[n_live++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : replace(NULL, __real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : replace(NULL, __real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (must_fail())
        return NULL;
    replace(memory, NULL);
    return replace(NULL, __real_realloc(memory, size));
}

int __wrap_posix_memalign(void **to, size_t alignment, size_t size)
{
    if (must_fail() || __real_posix_memalign(to, alignment, size) != 0)
        return ENOMEM;
    replace(NULL, *to);
    return 0;
}

char *__wrap_strdup(const char *text)
{
    return must_fail() ? NULL : replace(NULL, __real_strdup(text));
}

int __wrap_asprintf(char **to, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = must_fail() ? -1 : vasprintf(to, format, args);
    va_end(args);
    replace(NULL, length < 0 ? NULL : *to);
    return length;
}

FILE *__wrap_open_memstream(char **to, size_t *size)
{
    return must_fail() ? NULL : __real_open_memstream(to, size);
}

void __wrap_free(void *memory)
{
    replace(memory, NULL);
    __real_free(memory);
}

static int run_once(int argc, char **argv, char *said, size_t size)
{
    enum { LEAKED = 77 };
    FILE *messages = tmpfile();
    const pid_t child = messages ? fork() : -1;
    if (child == 0) {
        dup2(fileno(messages), STDERR_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        const int status = __real_main(argc, argv);
        _exit(n_live > 0 ? LEAKED : status);
    }
    int status = -1;
    if (child > 0 && waitpid(child, &status, 0) == child && fseek(messages, 0, SEEK_SET) == 0)
        said[fread(said, 1, size - 1, messages)] = '\0';
    if (messages)
        fclose(messages);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Removes them too. */
static int count_outputs(void)
{
    int count = 0;
    DIR *folder = opendir("out");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
    if (folder)
        closedir(folder);
    return count;
}

int __wrap_main(int argc, char **argv)
{
    n_to_pass =
        mmap(NULL, sizeof *n_to_pass, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int turn = 0; n_to_pass != MAP_FAILED; turn++) {
        char said[4096] = "";
        *n_to_pass = turn;
        const int status = run_once(argc, argv, said, sizeof said), n_outputs = count_outputs();
        if (*n_to_pass >= 0 && (status == 0 || status == 3))
            return printf("%d\n", turn) < 0;
        if (*n_to_pass >= 0 || status != 1 || !strstr(said, "memory") || n_outputs > 0) {
            fprintf(stderr,
                    "allocation %d: status %d (77 is a leak), %d files left, and it said: %s\n",
                    turn, status, n_outputs, said);
            break;
        }
    }
    return 1;
}
