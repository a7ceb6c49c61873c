/* Allocations in all three spaces, each between guard pages, and the faults that they raise. */
#include "internal.h"

#include <csignal>
#include <cstring>
#include <map>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator
{

namespace
{

constexpr size_t alignment = 256; /* as the vendors promise, and no more */
constexpr size_t capacity = size_t{16} << 30;
constexpr char garbage = '\xa5';
constexpr int reserved = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/* The values end as near the last page's end as their alignment allows. */
struct Block {
    Space space;
    char *pages, *values, *end;
    size_t bytes;
};

/* By the end of the guard page that follows. A freed block keeps its addresses, so that any later
 * use of them faults. */
using Blocks = std::map<uintptr_t, Block>;

Blocks &blocks(bool freed)
{
    static auto *const both = new Blocks[2];
    return both[freed];
}

bool device_is_open = false;
struct sigaction earlier_handler;

size_t page_bytes()
{
    return static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

uintptr_t key_of(const Block &block)
{
    return reinterpret_cast<uintptr_t>(block.end) + page_bytes();
}

const Block *block_around(const void *memory, bool freed = false)
{
    const auto address = reinterpret_cast<uintptr_t>(memory);
    const auto next = blocks(freed).upper_bound(address);
    if (next == blocks(freed).end()) return nullptr;
    const Block &block = next->second;
    return address >= reinterpret_cast<uintptr_t>(block.pages) - page_bytes() ? &block : nullptr;
}

void protect(const Block &block, bool open)
{
    const auto bytes = static_cast<size_t>(block.end - block.pages);
    if (mprotect(block.pages, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        die("mprotect failed");
    }
}

void explain_fault(int signal, siginfo_t *fault, void * /*context*/)
{
    const Lock lock;
    const Block *block = block_around(fault->si_addr);
    if (!block && !block_around(fault->si_addr, true)) {
        /* Not ours: the instruction runs again, and faults into the earlier handler. */
        sigaction(signal, &earlier_handler, nullptr);
        return;
    }
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_print_stack_trace();
#endif
    if (!block) die("freed memory was touched");
    const ptrdiff_t offset = static_cast<char *>(fault->si_addr) - block->values;
    const bool inside = offset >= 0 && static_cast<size_t>(offset) < block->bytes;
    die("%s, at byte %td of %zu", inside ? "the host touched device memory" : "out of bounds",
        offset, block->bytes);
}

/* MPI libraries install handlers too, so this waits for the first allocation. */
void watch_for_faults()
{
    struct sigaction handler = {};
    handler.sa_sigaction = explain_fault;
    handler.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &handler, &earlier_handler);
}

/* Catches the stray writes that fall short of a guard page. */
void check_margins(const Block &block)
{
    protect(block, true);
    ASAN_UNPOISON_MEMORY_REGION(block.pages, static_cast<size_t>(block.end - block.pages));
    const auto check = [&](const char *byte, const char *end) {
        for (; byte < end; ++byte) {
            if (*byte == garbage) continue;
            die("out of bounds, at byte %td of %zu", byte - block.values, block.bytes);
        }
    };
    check(block.pages, block.values);
    check(block.values + block.bytes, block.end);
}

} // namespace

Error allocate(Space space, void **memory, size_t bytes)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    EMULATOR_TRY(check_may_block());
    *memory = nullptr;
    if (bytes == 0) return space == Space::managed ? invalid_value : success;
    if (bytes > capacity) return out_of_memory;
    const size_t usable = round_up(bytes, page_bytes());
    void *mapping = mmap(nullptr, usable + 2 * page_bytes(), PROT_NONE, reserved, -1, 0);
    if (mapping == MAP_FAILED) return out_of_memory;
    if (counts.allocations++ == 0) watch_for_faults();

    char *pages = static_cast<char *>(mapping) + page_bytes();
    char *end = pages + usable;
    const Block block = {space, pages, end - round_up(bytes, alignment), end, bytes};
    protect(block, true);
    memset(pages, garbage, usable);
    ASAN_POISON_MEMORY_REGION(pages, static_cast<size_t>(block.values - pages));
    ASAN_POISON_MEMORY_REGION(block.values + bytes, round_up(bytes, alignment) - bytes);
    protect(block, space != Space::device);
    blocks(false).emplace(key_of(block), block);
    ++live.allocations;
    *memory = block.values;
    return success;
}

Error release(Vendor vendor, bool pinned, void *memory)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    if (!memory) return success;
    EMULATOR_TRY(check_may_block());
    const Block *block = block_around(memory);
    if (!block || block->values != memory) return invalid_value;
    if (pinned != (block->space == Space::pinned)) return invalid_value;
    /* HIP promises to wait for the device. CUDA says only that it may, so here it never does. */
    if (vendor == Vendor::hip) finish_device();
    check_margins(*block);
    const auto bytes = static_cast<size_t>(block->end - block->pages);
    if (mmap(block->pages, bytes, PROT_NONE, reserved | MAP_FIXED, -1, 0) == MAP_FAILED) {
        die("mmap failed");
    }
    blocks(true).insert(blocks(false).extract(key_of(*block)));
    --live.allocations;
    return success;
}

Place place_of(const void *memory, size_t bytes)
{
    const Block *block = block_around(memory);
    if (!block) return !memory || block_around(memory, true) ? Place::invalid : Place::pageable;
    const auto offset = static_cast<size_t>(static_cast<const char *>(memory) - block->values);
    if (offset > block->bytes || bytes > block->bytes - offset) return Place::invalid;
    if (block->space == Space::device) return Place::device;
    return block->space == Space::pinned ? Place::pinned : Place::managed;
}

void move_bytes(void *to, const void *from, size_t bytes)
{
    const Block *const ends[] = {block_around(to), block_around(from)};
    const auto open_ends = [&](bool open) {
        for (const Block *block : ends) {
            if (block && block->space == Space::device && !device_is_open) protect(*block, open);
        }
    };
    open_ends(true);
    memcpy(to, from, bytes);
    open_ends(false);
}

void open_device_memory(bool open)
{
    device_is_open = open;
    for (const auto &entry : blocks(false)) {
        if (entry.second.space == Space::device) protect(entry.second, open);
    }
}

} // namespace emulator
