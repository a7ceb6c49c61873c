/* The table-driven kernel, as a careful modeller writes it: no buffer between two local domains,
 * neighbouring threads on neighbouring values, and one table look-up for several layers. */
#include "vendor.h"

#include "device/halogen_vendor.h"

#include <stdint.h>

namespace
{

constexpr unsigned block_threads = TABLE_BLOCK_THREADS;
constexpr unsigned layers_per_thread = TABLE_BLOCK_LAYERS;

struct alignas(8) aligned_entry : table_entry {
};

template <typename T> __device__ void move_block(const table &part, unsigned x, unsigned y)
{
    const unsigned index = x * block_threads + threadIdx.x;
    if (index >= part.count * part.width) return;
    const unsigned k = part.width == 1 ? index : index / part.width;
    const unsigned within = index - k * part.width;
    const aligned_entry entry = static_cast<const aligned_entry *>(part.entries)[k];
    const bool negated = entry.to < 0;
    const size_t to_point = negated ? ~entry.to : entry.to;
    const size_t from_point = entry.from;
    const unsigned first = y * layers_per_thread;
    T *to =
        static_cast<T *>(part.to) + first * part.to_layer_values + to_point * part.width + within;
    const T *from = static_cast<const T *>(part.from) + first * part.from_layer_values +
                    from_point * part.width + within;

    /* All loads come before any store, so that they are in flight together. */
    T values[layers_per_thread] = {};
#pragma unroll
    for (unsigned i = 0; i < layers_per_thread; ++i) {
        if (first + i < part.layers) values[i] = from[i * part.from_layer_values];
    }
#pragma unroll
    for (unsigned i = 0; i < layers_per_thread; ++i) {
        if (first + i < part.layers)
            to[i * part.to_layer_values] = negated ? -values[i] : values[i];
    }
}

template <typename T> __global__ void __launch_bounds__(block_threads) move_values(table part)
{
    move_block<T>(part, blockIdx.x, blockIdx.y);
}

__global__ void __launch_bounds__(block_threads) move_all(const table_block *blocks)
{
    const table_block block = blocks[blockIdx.x];
    const table part = *block.part;
    if (part.floating && part.value_bytes == 8) move_block<double>(part, block.x, block.y);
    if (part.floating && part.value_bytes == 4) move_block<float>(part, block.x, block.y);
    if (!part.floating && part.value_bytes == 8) move_block<uint64_t>(part, block.x, block.y);
    if (!part.floating && part.value_bytes == 4) move_block<uint32_t>(part, block.x, block.y);
}

} // namespace

const char *table_launch_all(const table_block *blocks, unsigned count, void *stream)
{
    return count ? HALOGEN_GPU_LAUNCH(move_all, count, block_threads, stream, blocks) : nullptr;
}

const char *table_launch(const table *part, void *stream)
{
    const uint64_t threads = uint64_t{part->count} * part->width;
    if (threads > INT32_MAX) return "a table is too long for 32-bit indices";
    const dim3 blocks(static_cast<unsigned>((threads + block_threads - 1) / block_threads),
                      (part->layers + layers_per_thread - 1) / layers_per_thread);
    void (*kernel)(table) = move_values<double>;
    if (part->floating && part->value_bytes == 4) kernel = move_values<float>;
    if (!part->floating && part->value_bytes == 8) kernel = move_values<uint64_t>;
    if (!part->floating && part->value_bytes == 4) kernel = move_values<uint32_t>;
    return HALOGEN_GPU_LAUNCH(kernel, blocks, block_threads, stream, *part);
}
