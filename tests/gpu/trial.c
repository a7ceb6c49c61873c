/* A problem's arrays on the device, their inputs, and the verdict on their outputs. */
#include "gpu_bench.h"

#include <stdlib.h>
#include <string.h>

trial trial_create(const problem *host)
{
    const size_t count = (size_t)host->exchange->field_count;
    trial own = {.host = host, .device = *host};
    own.device.fields = reference_allocate(count, sizeof *own.device.fields);
    own.fields = reference_allocate(count, sizeof *own.fields);
    for (size_t i = 0; i < count; ++i) {
        const size_t bytes = host->fields[i].bytes;
        own.device.fields[i] = host->fields[i];
        own.device.fields[i].values = device_allocate(bytes);
        own.fields[i] = (trial_field){device_allocate(bytes), device_allocate(bytes),
                                      reference_allocate(bytes, 1)};
    }
    return own;
}

void trial_destroy(trial *own)
{
    for (int i = 0; i < own->host->exchange->field_count; ++i) {
        device_free(own->device.fields[i].values);
        device_free(own->fields[i].input);
        device_free(own->fields[i].output);
        free(own->fields[i].seen);
    }
    free(own->device.fields);
    free(own->fields);
}

void trial_renew(trial *own)
{
    const problem *host = own->host;
    own->is_known = false;
    reference_array array = {host->exchange, .extents = host->extents, .seed = ++own->seed};
    for (array.field = 0; array.field < host->exchange->field_count; ++array.field) {
        const problem_field *field = &host->fields[array.field];
        for (array.domain = 0; array.domain < halogen_reference.domain_count; ++array.domain) {
            if (host->domain_rank[array.domain] == host->rank)
                reference_fill(&array, array_of(field, array.domain));
        }
        device_copy(own->fields[array.field].input, field->values, field->bytes,
                    HALOGEN_HOST_TO_DEVICE);
    }
}

static void enqueue_copy(void *to, const void *from, size_t bytes, void *stream)
{
    if (bytes)
        require_device(bench_device()->copy(to, from, bytes, HALOGEN_DEVICE_TO_DEVICE, stream));
}

void trial_enqueue_inputs(const trial *own, void *stream)
{
    for (int i = 0; i < own->host->exchange->field_count; ++i) {
        const problem_field *field = &own->device.fields[i];
        enqueue_copy(field->values, own->fields[i].input, field->bytes, stream);
    }
}

void trial_enqueue_outputs(const trial *own, void *stream)
{
    for (int i = 0; i < own->host->exchange->field_count; ++i) {
        const problem_field *field = &own->device.fields[i];
        enqueue_copy(own->fields[i].output, field->values, field->bytes, stream);
    }
}

static bool matches_reference(const trial *own, int number)
{
    const problem *host = own->host;
    const problem_field *field = &host->fields[number];
    device_copy(field->values, own->fields[number].output, field->bytes, HALOGEN_DEVICE_TO_HOST);
    reference_array array = {host->exchange, number, .extents = host->extents, .seed = own->seed};
    long long wrong = 0;
    for (array.domain = 0; array.domain < halogen_reference.domain_count; ++array.domain) {
        if (host->domain_rank[array.domain] == host->rank)
            wrong += reference_verify(&array, array_of(field, array.domain));
    }
    return wrong == 0;
}

static bool matches_first(const trial *own, int number)
{
    const problem_field *field = &own->host->fields[number];
    const trial_field *copies = &own->fields[number];
    device_copy(copies->seen, copies->output, field->bytes, HALOGEN_DEVICE_TO_HOST);
    return memcmp(copies->seen, field->values, field->bytes) == 0;
}

/* The reference is slow, so the first right output stays in the host's arrays to judge the rest. */
bool trial_is_right(trial *own)
{
    for (int i = 0; i < own->host->exchange->field_count; ++i) {
        if (!(own->is_known ? matches_first : matches_reference)(own, i)) return false;
    }
    own->is_known = true;
    return true;
}
