/* Runs the scenario that its argument names. BACKEND names the function that gives the device. */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>

const halogen_device *backend;
halogen_device spy;
struct spied spied;
_Thread_local int selected_number = -1;

_Noreturn void fail(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", file, line, text, halogen_last_error());
    _Exit(1);
}

/* ---- The spy ---- */

static bool fuse_blows(void)
{
    return spied.fuse > 0 && --spied.fuse == 0;
}

static int spy_count(void)
{
    return backend ? 3 : 0;
}

static const char *spy_select(int number)
{
    selected_number = number;
    return backend->select(0);
}

static const char *spy_allocate(halogen_space space, size_t bytes, void **memory)
{
    EXPECT(bytes > 0);
    if (fuse_blows()) return "blown fuse";
    if (spied.before_allocate) spied.before_allocate();
    const char *failure = backend->allocate(space, bytes, memory);
    if (!failure) ++spied.live[space];
    return failure;
}

static const char *spy_release(halogen_space space, void *memory)
{
    --spied.live[space];
    return backend->release(space, memory);
}

static const char *spy_copy(void *to, const void *from, size_t bytes, halogen_direction direction,
                            void *stream)
{
    return fuse_blows() ? "blown fuse" : backend->copy(to, from, bytes, direction, stream);
}

static const char *spy_prefetch(const void *managed, size_t bytes, bool to_device, void *stream)
{
    ++spied.prefetches[to_device];
    return backend->prefetch(managed, bytes, to_device, stream);
}

static void set_up_spy(void)
{
#ifdef BACKEND
    backend = BACKEND();
    EXPECT(backend->count() > 0);
    spy = *backend;
#endif
    spy.count = spy_count;
    spy.select = spy_select;
    spy.allocate = spy_allocate;
    spy.release = spy_release;
    spy.copy = spy_copy;
    spy.prefetch = spy_prefetch;
}

/* ---- Helpers ---- */

unsigned char *allocate(halogen_memory_mode mode, size_t bytes)
{
    void *memory = NULL;
    OK(halogen_memory_allocate(mode, bytes, &memory));
    EXPECT(memory);
    return memory;
}

unsigned char *device_pointer(const void *memory)
{
    void *on_device = NULL;
    OK(halogen_memory_device_pointer(memory, &on_device));
    return on_device;
}

halogen_memory_info query(const void *memory)
{
    halogen_memory_info info;
    OK(halogen_memory_query(memory, &info));
    return info;
}

halogen_memory_mode granted(halogen_memory_mode requested)
{
    if (!backend) return HALOGEN_MEMORY_HOST;
    const bool lacking =
        requested == HALOGEN_MEMORY_MANAGED && backend->backend == HALOGEN_BACKEND_OMP;
    return lacking ? HALOGEN_MEMORY_MIRRORED : requested;
}

static unsigned char pattern(size_t offset, int stamp)
{
    return (unsigned char)(offset % 251 + 7 * (size_t)stamp);
}

void stamp_host(unsigned char *memory, size_t bytes, int stamp)
{
    for (size_t i = 0; i < bytes; ++i) memory[i] = pattern(i, stamp);
}

bool host_has(const unsigned char *memory, size_t bytes, int stamp)
{
    for (size_t i = 0; i < bytes; ++i) {
        if (memory[i] != pattern(i, stamp)) return false;
    }
    return true;
}

static void copy_directly(void *to, const void *from, size_t bytes, halogen_direction direction)
{
    if (bytes == 0) return;
    if (backend) {
        EXPECT(!backend->copy(to, from, bytes, direction, NULL) && !backend->stream_finish(NULL));
    } else {
        memcpy(to, from, bytes);
    }
}

void stamp_device(unsigned char *memory, size_t bytes, int stamp)
{
    unsigned char *staged = malloc(bytes + 1);
    EXPECT(staged);
    stamp_host(staged, bytes, stamp);
    copy_directly(memory, staged, bytes, HALOGEN_HOST_TO_DEVICE);
    free(staged);
}

bool device_has(const unsigned char *memory, size_t bytes, int stamp)
{
    unsigned char *staged = calloc(bytes + 1, 1);
    EXPECT(staged);
    copy_directly(staged, memory, bytes, HALOGEN_DEVICE_TO_HOST);
    const bool has = host_has(staged, bytes, stamp);
    free(staged);
    return has;
}

void stamp_in(halogen_memory_mode mode, unsigned char *memory, size_t bytes, int stamp)
{
    (mode == HALOGEN_MEMORY_DEVICE ? stamp_device : stamp_host)(memory, bytes, stamp);
}

bool has_in(halogen_memory_mode mode, const unsigned char *memory, size_t bytes, int stamp)
{
    return (mode == HALOGEN_MEMORY_DEVICE ? device_has : host_has)(memory, bytes, stamp);
}

static const scenario *find(const scenario *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0) ++list;
    return list->name ? list : NULL;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    const scenario *chosen = find(mode_scenarios, argv[1]);
    if (!chosen) chosen = find(device_scenarios, argv[1]);
    EXPECT(chosen);
    set_up_spy();
    OK(halogen_memory_use(&spy));
    chosen->run();
    EXPECT(halogen_memory_live_count() == 0);
    for (int space = 0; space < 3; ++space) EXPECT(spied.live[space] == 0);
    OK(halogen_memory_use(NULL)); /* fails if anything still holds the device */
    return 0;
}
