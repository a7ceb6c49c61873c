/* What the memory scenarios share. Each runs with no device, or on a spy around a back end. */
#ifndef MEMORY_SCENARIO_H
#define MEMORY_SCENARIO_H

#include "halogen_memory.h"

#include <stdatomic.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
#define OK(call) EXPECT((call) == HALOGEN_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(halogen_last_error(), words))
#define REFUSED(call, words) FAILS(call, HALOGEN_ERROR_ARGUMENT, words)
#define MODE_COUNT 5

typedef struct scenario {
    const char *name;
    void (*run)(void);
} scenario;

/* Each list ends with a name of NULL. */
extern const scenario mode_scenarios[], device_scenarios[];

/* NULL if there is no device. Scenarios use it directly to see what the library really did. */
extern const halogen_device *backend;

/* What the library is given. It passes calls on to `backend`, but shows three devices. */
extern halogen_device spy;
extern struct spied {
    atomic_int live[3];       /* by space */
    atomic_int prefetches[2]; /* by `to_device` */
    atomic_int fuse; /* if positive, counts allocations and copies down to one that fails */
    void (*before_allocate)(void);
} spied;
extern _Thread_local int selected_number; /* -1 until the thread selects */

_Noreturn void fail(const char *text, const char *file, int line);

unsigned char *allocate(halogen_memory_mode mode, size_t bytes);
unsigned char *device_pointer(const void *memory);
halogen_memory_info query(const void *memory);
halogen_memory_mode granted(halogen_memory_mode requested);

/* A pattern that depends on the stamp and the offset. */
void stamp_host(unsigned char *memory, size_t bytes, int stamp);
bool host_has(const unsigned char *memory, size_t bytes, int stamp);
void stamp_device(unsigned char *memory, size_t bytes, int stamp);
bool device_has(const unsigned char *memory, size_t bytes, int stamp);
/* On the side where an allocation of this requested mode is. */
void stamp_in(halogen_memory_mode mode, unsigned char *memory, size_t bytes, int stamp);
bool has_in(halogen_memory_mode mode, const unsigned char *memory, size_t bytes, int stamp);

#endif
