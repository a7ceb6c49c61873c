/* What every file of the runtime uses: errors, sizes, memory, the clock and agreement. */
#ifndef HALOGEN_BASE_H
#define HALOGEN_BASE_H

/* It must precede every system header, so each source includes a private header first. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): declares POSIX and Linux calls */
#endif

#include "halogen_plan.h"

#include <stdatomic.h>

/* Two lines of 64 bytes: processors fetch lines in pairs, and some have lines of 128. */
#define HALOGEN_LINE ((size_t)128)

static inline size_t halogen_round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static inline size_t halogen_value_bytes(const halogen_layout *layout)
{
    static const unsigned char bytes[] = {
        [HALOGEN_FLOAT64] = 8, [HALOGEN_FLOAT32] = 4, [HALOGEN_INT64] = 8,  [HALOGEN_INT32] = 4,
        [HALOGEN_INT16] = 2,   [HALOGEN_INT8] = 1,    [HALOGEN_LOGICAL] = 4};
    return bytes[layout->type];
}

/* In one layer of a field's array, or else of a buffer or a scratch array. */
static inline size_t halogen_point_bytes(const halogen_layout *layout, bool of_field)
{
    return (size_t)layout->width * halogen_value_bytes(layout) >>
           (layout->wire_float32 && !of_field);
}

/* Whether a step's sides are a field's array, and not a buffer or a scratch array. */
static inline bool halogen_writes_field(halogen_role role)
{
    return role != HALOGEN_HTOB && role != HALOGEN_HTOS && role != HALOGEN_BTOS &&
           role != HALOGEN_HTOW;
}

static inline bool halogen_reads_field(halogen_role role)
{
    return role != HALOGEN_STOH && role != HALOGEN_FOLD && role != HALOGEN_BTOH &&
           role != HALOGEN_BTOS;
}

/* The bytes of a layer. That of a blocked field has whole blocks. */
static inline size_t halogen_layer_bytes(const halogen_layout *layout, ptrdiff_t points,
                                         bool of_field)
{
    if (of_field && layout->point_stride)
        return (size_t)(points * layout->point_stride) * halogen_value_bytes(layout);
    const size_t block = of_field && layout->nproma ? layout->nproma : 1;
    return halogen_round_up((size_t)points, block) * halogen_point_bytes(layout, of_field);
}

/* ---- error.c ---- */

#define HALOGEN_MESSAGE_LENGTH 512

#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
void halogen_set_error(const char *format, ...);
void halogen_set_mpi_error(int code, const char *function);
halogen_status halogen_check_mpi_is_running(void);

#define HALOGEN_FAIL(status, ...) (halogen_set_error(__VA_ARGS__), (status))
#define HALOGEN_IS_NULL(what) HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is NULL", what)
#define HALOGEN_OUT_OF_MEMORY(what) HALOGEN_FAIL(HALOGEN_ERROR_MEMORY, "out of memory for %s", what)
#define HALOGEN_OUT_OF_COMMUNICATORS                                                               \
    HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "MPI could not make a communicator: too many may be live")

#define HALOGEN_TRY(call)                                                                          \
    do {                                                                                           \
        const halogen_status tried = (call);                                                       \
        if (tried != HALOGEN_OK) return tried;                                                     \
    } while (0)

static inline halogen_status halogen_mpi_status(int code, const char *function)
{
    if (code == MPI_SUCCESS) return HALOGEN_OK;
    halogen_set_mpi_error(code, function);
    return HALOGEN_ERROR_MPI;
}

#define HALOGEN_MPI(function, ...) halogen_mpi_status(function(__VA_ARGS__), #function)

/* ---- system.c ---- */

/* Zeroed memory that starts a cache line, for `free`; or NULL. */
char *halogen_allocate_buffer(size_t bytes);
/* Returns `memory`, which may be NULL. On small pages, a list's first touch costs more than its
 * use. */
void *halogen_in_huge_pages(void *memory, size_t bytes);
/* In nanoseconds, from any thread. */
int64_t halogen_now(void);
/* Yields the core. True once `seconds`, unless 0, have passed since `*deadline` was 0. */
bool halogen_yield_until(int64_t *deadline, double seconds);

/* ---- settings.c ---- */

halogen_status halogen_read_timeout(double *seconds);

/* ---- agree.c ---- */

#define HALOGEN_FACT_COUNT 4

/* Something that must be equal on all ranks, and what to say if it is not. */
typedef struct halogen_fact {
    uint64_t value;
    const char *complaint;
} halogen_fact;

/* Collective. Fails on all ranks if `status` is a failure on any, or if a fact differs. `*any`
 * becomes true where it was true on some rank. `facts` and `any` may be NULL. */
halogen_status halogen_agree(MPI_Comm comm, halogen_status status, const halogen_fact *facts,
                             bool *any);
/* The collective call that this thread is in, for the message of a time-out. */
void halogen_name_call(const char *call, const char *subject);
halogen_status halogen_await(MPI_Request *request);
halogen_status halogen_reduce_in_place(MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                                       MPI_Op op);
halogen_status halogen_broadcast(MPI_Comm comm, void *data, size_t bytes, int root);
halogen_status halogen_duplicate(MPI_Comm comm, MPI_Comm *copy);
uint64_t halogen_digest(uint64_t digest, uint64_t value);

#endif
