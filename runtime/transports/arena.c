/* MPI's windows are slow to make and few may be live. So a context keeps a handful of arenas, which
 * are windows that double in size, and each rank deals out its own part of them. */
#include "transports/transports.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FIRST_ARENA_BYTES ((size_t)1 << 20)

typedef struct halogen_arena {
    MPI_Win window;
    int number;            /* the same on all ranks of the node */
    char *base;            /* of this rank's part */
    size_t skipped, bytes; /* the first bytes are skipped, to reach a cache line */
    halogen_block *blocks; /* by ascending offset */
    char *bases[];         /* by rank on the node, if the window is shared */
} halogen_arena;

bool halogen_arena_take(halogen_windows *windows, halogen_block *block)
{
    for (int number = 0; number < windows->arena_count; ++number) {
        halogen_arena *arena = windows->arenas[number];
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

/* Collective on the node. */
static halogen_status open_window(const halogen_windows *windows, halogen_arena *arena)
{
    /* It lets each rank's part have pages of its own. MPICH hangs if only some ranks give it. */
    MPI_Info info = MPI_INFO_NULL;
    halogen_status status = HALOGEN_MPI(MPI_Info_create, &info);
    if (status == HALOGEN_OK)
        status = HALOGEN_MPI(MPI_Info_set, info, "alloc_shared_noncontig", "true");
    status = halogen_agree(windows->comm, status, NULL, NULL);
    /* A window uses up a communicator, and MPICH aborts if there is none. */
    MPI_Comm spare = MPI_COMM_NULL;
    if (status == HALOGEN_OK)
        status = halogen_agree(windows->comm, halogen_duplicate(windows->comm, &spare), NULL, NULL);
    if (spare != MPI_COMM_NULL) MPI_Comm_free(&spare);
    const MPI_Aint bytes = (MPI_Aint)(arena->bytes + HALOGEN_LINE);
    if (status == HALOGEN_OK) {
        const halogen_status made = !windows->are_shared
                                        ? HALOGEN_MPI(MPI_Win_allocate, bytes, 1, info,
                                                      windows->comm, &arena->base, &arena->window)
                                        : HALOGEN_MPI(MPI_Win_allocate_shared, bytes, 1, info,
                                                      windows->comm, &arena->base, &arena->window);
        /* Some set-ups of Open MPI have no shared windows at all. */
        status = halogen_agree(windows->comm, made == HALOGEN_OK ? made : HALOGEN_ERROR_LIMIT, NULL,
                               NULL);
    }
    if (info != MPI_INFO_NULL) MPI_Info_free(&info);
    arena->skipped = -(uintptr_t)arena->base % HALOGEN_LINE;
    return status;
}

/* The window's one epoch lasts as long as it does. Loads and stores between ranks have a meaning
 * only in MPI's unified memory model. */
static halogen_status enter_window(const halogen_windows *windows, halogen_arena *arena)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_set_errhandler, arena->window, MPI_ERRORS_RETURN));
    int *model = NULL;
    int found = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_get_attr, arena->window, MPI_WIN_MODEL, &model, &found));
    if (windows->are_shared && found && *model != MPI_WIN_UNIFIED) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                            "this MPI's shared windows are not in the unified memory model");
    }
    for (int rank = 0; rank < windows->member_count; ++rank) {
        MPI_Aint bytes = 0;
        int unit = 0;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Win_shared_query, arena->window, rank, &bytes, &unit,
                                &arena->bases[rank]));
    }
    return HALOGEN_MPI(MPI_Win_lock_all, MPI_MODE_NOCHECK, arena->window);
}

/* Collective on the node. It spares MPI a window that can't be had, which not every MPI survives.
 */
static halogen_status check_room(const halogen_windows *windows, size_t bytes)
{
    double needed = (double)bytes;
    HALOGEN_TRY(halogen_reduce_in_place(windows->comm, &needed, 1, MPI_DOUBLE, MPI_SUM));
    struct statvfs store;
    if (statvfs("/dev/shm", &store) != 0 || store.f_blocks == 0) return HALOGEN_OK;
    const double room = (double)store.f_bavail * (double)store.f_frsize;
    if (needed <= room) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                        "shared memory needs %.0f bytes on this node, but /dev/shm has %.0f free",
                        needed, room);
}

/* Collective on the node. */
static halogen_status add_arena(halogen_windows *windows, size_t bytes)
{
    const int number = windows->arena_count;
    if (number == HALOGEN_MOST_ARENAS) return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "too many windows");
    if (bytes < FIRST_ARENA_BYTES << number) bytes = FIRST_ARENA_BYTES << number;
    halogen_status status = windows->are_shared ? check_room(windows, bytes) : HALOGEN_OK;
    halogen_arena *arena =
        status == HALOGEN_OK
            ? calloc(1, sizeof *arena + (size_t)windows->member_count * sizeof(char *))
            : NULL;
    if (!arena) {
        if (status == HALOGEN_OK) status = HALOGEN_OUT_OF_MEMORY("an arena");
        return halogen_agree(windows->comm, status, NULL, NULL);
    }

    *arena = (halogen_arena){MPI_WIN_NULL, number, .bytes = bytes};
    status = open_window(windows, arena);
    if (status == HALOGEN_OK) {
        const halogen_status entered = enter_window(windows, arena);
        status = halogen_agree(windows->comm, entered, NULL, NULL);
        if (status != HALOGEN_OK && entered == HALOGEN_OK) MPI_Win_unlock_all(arena->window);
        if (status != HALOGEN_OK && status != HALOGEN_ERROR_TIMEOUT) MPI_Win_free(&arena->window);
    }
    if (status == HALOGEN_OK) {
        windows->arenas[number] = arena;
        windows->arena_count = number + 1;
    } else {
        free(arena);
    }
    return status;
}

/* MPI makes a window whether or not its pages can be had, and a store to one that can't kills the
 * process. A read into it only fails. */
static halogen_status claim_pages(const halogen_block *block)
{
    char *const memory = halogen_block_memory(block);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    size_t done = 0;
    bool is_full = false;
    while (zeros >= 0 && done < block->bytes) {
        const ssize_t count = read(zeros, memory + done, block->bytes - done);
        is_full = count < 0 && errno == EFAULT;
        if (count <= 0 && errno != EINTR) break;
        done += count > 0 ? (size_t)count : 0;
    }
    if (zeros >= 0) close(zeros);
    if (!is_full) return HALOGEN_OK;
#ifdef MADV_REMOVE
    /* MPI needs room there too. */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = -(uintptr_t)memory % page;
    if (done > skipped) madvise(memory + skipped, (done - skipped) / page * page, MADV_REMOVE);
#endif
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                        "shared memory needs %zu more bytes, but /dev/shm was full after %zu",
                        block->bytes, done);
}

halogen_status halogen_arena_provide(MPI_Comm comm, halogen_windows *windows, halogen_block *block,
                                     bool any_lacking)
{
    const bool lacking = block->bytes > 0 && !block->arena;
    halogen_status status = HALOGEN_OK;
    if (any_lacking && windows->comm != MPI_COMM_NULL)
        status = add_arena(windows, lacking ? block->bytes : 0);
    if (status == HALOGEN_OK && lacking) halogen_arena_take(windows, block);
    if (status == HALOGEN_OK && block->arena) status = claim_pages(block);
    /* A lack of room is told apart from other failures, so that all ranks react to it alike. */
    bool lacks_room = status == HALOGEN_ERROR_LIMIT;
    HALOGEN_TRY(halogen_agree(comm, lacks_room ? HALOGEN_OK : status, NULL, &lacks_room));
    return lacks_room ? halogen_agree(comm, status, NULL, NULL) : HALOGEN_OK;
}

char *halogen_block_memory(const halogen_block *block)
{
    return block->arena->base + block->arena->skipped + block->offset;
}

void halogen_block_address(const halogen_block *block, size_t offset, int64_t address[2])
{
    address[0] = block->arena->number;
    address[1] = (int64_t)(block->arena->skipped + block->offset + offset);
}

MPI_Win halogen_arena_window(const halogen_windows *windows, int64_t number)
{
    return windows->arenas[number]->window;
}

uint64_t halogen_arena_place(const halogen_windows *windows, const void *memory, size_t bytes)
{
    for (int number = windows->arena_count; number-- > 0;) {
        const halogen_arena *arena = windows->arenas[number];
        const size_t end = arena->skipped + arena->bytes;
        const size_t offset = (uintptr_t)memory - (uintptr_t)arena->base;
        if (offset < end && bytes <= end - offset) return halogen_place_of(number, (int64_t)offset);
    }
    return 0;
}

char *halogen_arena_address(const halogen_windows *windows, int member, uint64_t place)
{
    const halogen_arena *arena = windows->arenas[(place >> HALOGEN_OFFSET_BITS) - 1];
    return arena->bases[member] + (place & ((UINT64_C(1) << HALOGEN_OFFSET_BITS) - 1));
}

halogen_status halogen_arena_free_all(halogen_windows *windows)
{
    /* MPI_Win_free would wait without limit. After a time-out the windows stay. */
    if (windows->arena_count > 0) HALOGEN_TRY(halogen_agree(windows->comm, HALOGEN_OK, NULL, NULL));
    halogen_status status = HALOGEN_OK;
    while (windows->arena_count > 0) {
        halogen_arena *arena = windows->arenas[--windows->arena_count];
        MPI_Win_unlock_all(arena->window);
        const halogen_status freed = HALOGEN_MPI(MPI_Win_free, &arena->window);
        if (freed != HALOGEN_OK) status = freed;
        free(arena);
    }
    return status;
}
