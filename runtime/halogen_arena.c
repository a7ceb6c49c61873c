/* Shared memory for the `shm` transport. MPI windows are slow to make and few may be live, so a
 * context keeps a handful that double in size, and each rank deals out its own part of them. */
#include "halogen_internal.h"

#include <stdlib.h>
#include <sys/statvfs.h>

#define FIRST_ARENA_BYTES ((size_t)1 << 20)

struct halogen_arena {
    MPI_Win window;
    int number; /* the same on all ranks of the node */
    size_t bytes;
    halogen_block *blocks; /* by ascending offset */
    halogen_arena *next;   /* the one made before */
};

bool halogen_arena_take(halogen_context *context, halogen_block *block)
{
    for (halogen_arena *arena = context->arenas; arena; arena = arena->next) {
        size_t offset = 0;
        for (halogen_block **place = &arena->blocks;; place = &(*place)->next) {
            if ((*place ? (*place)->offset : arena->bytes) - offset >= block->bytes) {
                *block = (halogen_block){arena, offset, block->bytes, *place};
                *place = block;
                return true;
            }
            if (!*place) break;
            offset = (*place)->offset + (*place)->bytes;
        }
    }
    return false;
}

void halogen_arena_give_back(halogen_block *block)
{
    if (!block->arena) return;
    halogen_block **place = &block->arena->blocks;
    while (*place != block) place = &(*place)->next;
    *place = block->next;
    block->arena = NULL;
}

static halogen_status open_window(const halogen_context *context, halogen_arena *arena)
{
    /* Only a hint: it lets each rank's part have pages of its own. */
    MPI_Info info = MPI_INFO_NULL;
    if (MPI_Info_create(&info) == MPI_SUCCESS) MPI_Info_set(info, "alloc_shared_noncontig", "true");
    void *base = NULL;
    const halogen_status status =
        HALOGEN_MPI(MPI_Win_allocate_shared, (MPI_Aint)(arena->bytes + HALOGEN_LINE), 1, info,
                    context->node, &base, &arena->window);
    if (info != MPI_INFO_NULL) MPI_Info_free(&info);
    if (status == HALOGEN_OK) MPI_Win_set_errhandler(arena->window, MPI_ERRORS_RETURN);
    return status;
}

/* Collective on the node. MPI makes a window whether or not its pages can be had, and the first
 * store beyond them kills the process. Earlier arenas count too, since they may be untouched. */
static halogen_status check_room(const halogen_context *context, size_t bytes)
{
    double needed = (double)bytes;
    for (const halogen_arena *arena = context->arenas; arena; arena = arena->next) {
        needed += (double)arena->bytes;
    }
    HALOGEN_TRY(halogen_reduce_in_place(context->node, &needed, 1, MPI_DOUBLE, MPI_SUM));
    struct statvfs store;
    if (statvfs("/dev/shm", &store) != 0 || store.f_blocks == 0) return HALOGEN_OK;
    const double room = (double)store.f_bavail * (double)store.f_frsize;
    if (needed <= room) return HALOGEN_OK;
    return HALOGEN_FAIL(
        HALOGEN_ERROR_LIMIT,
        "the shm transport needs %.0f bytes on this node, but /dev/shm has %.0f free", needed,
        room);
}

/* Collective on the node. */
static halogen_status add_arena(halogen_context *context, size_t bytes)
{
    halogen_arena *last = context->arenas;
    const int number = last ? last->number + 1 : 0;
    if (bytes < FIRST_ARENA_BYTES << number) bytes = FIRST_ARENA_BYTES << number;
    halogen_status status = check_room(context, bytes);
    halogen_arena *arena = status == HALOGEN_OK ? malloc(sizeof *arena) : NULL;
    if (!arena) {
        if (status == HALOGEN_OK) status = HALOGEN_OUT_OF_MEMORY("an arena");
        return halogen_agree(context->node, status, NULL, NULL);
    }

    *arena = (halogen_arena){MPI_WIN_NULL, number, bytes, NULL, last};
    status = halogen_agree(context->node, HALOGEN_OK, NULL, NULL);
    if (status == HALOGEN_OK) status = open_window(context, arena);
    if (status == HALOGEN_OK) {
        context->arenas = arena;
    } else {
        free(arena);
    }
    return status;
}

halogen_status halogen_arena_grow(halogen_context *context, size_t bytes)
{
    const bool shares = context->node != MPI_COMM_NULL;
    const halogen_status status = shares ? add_arena(context, bytes) : HALOGEN_OK;
    /* A lack of room is told apart from other failures, so that all ranks react to it alike. */
    bool lacks_room = status == HALOGEN_ERROR_LIMIT;
    HALOGEN_TRY(halogen_agree(context->comm, lacks_room ? HALOGEN_OK : status, NULL, &lacks_room));
    return lacks_room ? halogen_agree(context->comm, status, NULL, NULL) : HALOGEN_OK;
}

int halogen_arena_number(const halogen_arena *arena)
{
    return arena->number;
}

halogen_status halogen_arena_base(const halogen_context *context, int number, int rank_on_node,
                                  char **base)
{
    const halogen_arena *arena = context->arenas;
    while (arena->number != number) arena = arena->next;
    MPI_Aint bytes = 0;
    int unit = 0;
    HALOGEN_TRY(
        HALOGEN_MPI(MPI_Win_shared_query, arena->window, rank_on_node, &bytes, &unit, base));
    /* Processes map whole pages, so all skip the same number of bytes. */
    *base += -(uintptr_t)*base % HALOGEN_LINE;
    return HALOGEN_OK;
}

halogen_status halogen_arena_free_all(halogen_context *context)
{
    halogen_status status = HALOGEN_OK;
    while (context->arenas) {
        halogen_arena *arena = context->arenas;
        context->arenas = arena->next;
        const halogen_status freed = HALOGEN_MPI(MPI_Win_free, &arena->window);
        if (freed != HALOGEN_OK) status = freed;
        free(arena);
    }
    return status;
}
