/* What the GPU benchmark needs from the vendor's compiler. Each call that can fail gives NULL or a
 * message. */
#ifndef GPU_BENCH_VENDOR_H
#define GPU_BENCH_VENDOR_H

#include "halogen_device.h"

#ifdef __cplusplus
extern "C" {
#endif

const halogen_device *bench_device(void);

/* The time between two events on the stream, with `work` called between them. */
const char *time_on_stream(void *stream, void (*work)(void *), void *data, float *milliseconds);

/* Eight bytes, so that a thread reads its entry with one load. */
typedef struct table_entry {
    int to; /* the complement of the point, if the value is negated */
    int from;
} table_entry;

/* One field's transfers from one domain to another. The pointers are to device memory. */
typedef struct table {
    void *to;
    const void *from;
    const table_entry *entries;
    unsigned count, width, layers;
    size_t to_layer_values, from_layer_values;
    size_t value_bytes;
    bool floating;
} table;

enum {
    TABLE_BLOCK_THREADS = 256,
    TABLE_BLOCK_LAYERS = 4
};

/* A block's share, where one launch serves all tables. It and its table are in device memory. */
typedef struct table_block {
    const table *part;
    unsigned x, y;
} table_block;

const char *table_launch(const table *part, void *stream);
const char *table_launch_all(const table_block *blocks, unsigned count, void *stream);

#ifdef __cplusplus
}
#endif

#endif
