/* What the GPU benchmark gives each contender, and what it asks of them. */
#ifndef GPU_BENCH_H
#define GPU_BENCH_H

#include "../bench/bench.h"
#include "vendor.h"

/* The problem's `values` are in device memory. */
typedef struct gpu_contender {
    const char *name;
    bool exchanges;                       /* false for a yardstick, which has no result to verify */
    void *(*create)(const problem *task); /* NULL if it cannot do this exchange */
    void (*enqueue)(void *state, void *stream);
    void (*destroy)(void *state);
} gpu_contender;

extern const gpu_contender halogen_on_device, tables_on_device, launches_on_device, copy_on_device;

/* Ends the program with the message, unless it is NULL. */
void require_device(const char *failure);

void *device_allocate(size_t bytes);
void device_free(void *memory);

/* Has finished when it returns. */
void device_copy(void *to, const void *from, size_t bytes, halogen_direction direction);

/* What a copying exchange delivers; 0 for a reduction. */
size_t delivered_bytes(const problem *task);

typedef struct trial_field {
    void *input, *output; /* on the device */
    void *seen;
} trial_field;

typedef struct trial {
    const problem *host;
    problem device;
    trial_field *fields;
    uint64_t seed;
    bool is_known; /* the host's arrays hold the right output for this seed */
} trial;

trial trial_create(const problem *host);
void trial_destroy(trial *own);
/* Gives the inputs new values. */
void trial_renew(trial *own);
/* These stand for the model's kernels that write the arrays, and that read them. */
void trial_enqueue_inputs(const trial *own, void *stream);
void trial_enqueue_outputs(const trial *own, void *stream);
bool trial_is_right(trial *own);

#endif
