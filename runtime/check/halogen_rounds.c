/* Runs a round on host arrays. With HALOGEN_CHECK_BACKEND, which names a function such as
 * halogen_cuda_device, it runs on copies of them on the device. */
#include "halogen_reference.h"

#include <stdio.h>
#include <stdlib.h>

halogen_field *reference_update_fields(reference_array array, void **const *lists)
{
    static const halogen_type types[] = {HALOGEN_FLOAT64, HALOGEN_FLOAT32,    HALOGEN_INT32,
                                         HALOGEN_INT64,   HALOGEN_INT16,      HALOGEN_INT8,
                                         HALOGEN_LOGICAL, HALOGEN_COMPLEX128, HALOGEN_COMPLEX64};
    static const halogen_op ops[] = {HALOGEN_COPY, HALOGEN_ADD, HALOGEN_MUL, HALOGEN_MIN,
                                     HALOGEN_MAX};
    const reference_exchange *exchange = array.exchange;
    halogen_field *fields = reference_allocate((size_t)exchange->field_count, sizeof *fields);
    for (array.field = 0; array.field < exchange->field_count; ++array.field) {
        const reference_field *one = &exchange->fields[array.field];
        halogen_field *field = &fields[array.field];
        *field =
            (halogen_field){one->pattern,
                            lists[array.field],
                            types[one->type],
                            1,
                            1,
                            .op = ops[exchange->op],
                            .vector = one->vector,
                            .wire_float32 = one->wire_float32,
                            .fill = exchange->op == REFERENCE_COPY ? one->fill : NULL,
                            .reverse = exchange->reverse,
                            .partner = one->partner == array.field ? NULL : &fields[one->partner]};
        ptrdiff_t *extent = &field->width;
        for (const char *axis = one->order; *axis; ++axis) {
            if (*axis == 'p') {
                extent = &field->layers;
            } else {
                *extent *= reference_axis_length(&array, *axis);
            }
        }
    }
    return fields;
}

#ifndef HALOGEN_CHECK_BACKEND

const char *reference_open(void)
{
    return "";
}

void reference_close(void)
{
}

void reference_start(reference_round *round)
{
    const reference_exchange *exchange = round->array.exchange;
    halogen_field *fields =
        round->exchange ? NULL : reference_update_fields(round->array, round->lists);
    reference_require(fields ? halogen_update(round->context, fields, exchange->field_count)
                             : exchange->start(round->exchange, round->lists));
    free(fields);
}

void reference_wait(reference_round *round)
{
    if (round->exchange) reference_require(halogen_wait(round->exchange));
}

#else
#include "halogen_memory.h"

#include <string.h>

static const halogen_device *device;
static void *stream;

static void require_device(const char *error)
{
    if (!error) return;
    fprintf(stderr, "%s: error: %s: %s\n", halogen_reference.name, device->name, error);
    exit(2);
}

const char *reference_open(void)
{
#ifdef HALOGEN_CHECK_NCCL
    halogen_register_nccl();
#endif
#ifdef HALOGEN_CHECK_NVSHMEM
    halogen_register_nvshmem();
#endif
    device = HALOGEN_CHECK_BACKEND();
    require_device(device->count() > 0 ? NULL : "there is no such device");
    reference_require(halogen_memory_use(device));
    reference_require(halogen_memory_select_device(MPI_COMM_WORLD));
    require_device(device->stream_create(&stream));
    return device->name;
}

void reference_close(void)
{
    require_device(device->stream_destroy(stream));
}

/* The copies are queued from pinned memory and not waited for, so a kernel that is out of order
 * with them sees or leaves wrong values. */
static void queue_copies(reference_round *round, bool to_device)
{
    reference_array array = round->array;
    const int count = halogen_local_count(round->context);
    for (array.field = 0; array.field < array.exchange->field_count; ++array.field) {
        for (int local = 0; local < count; ++local) {
            array.domain = halogen_local_domain(round->context, local);
            const size_t bytes = reference_array_bytes(&array) + 2 * round->margin;
            if (bytes == 0) continue;
            char *host = (char *)round->lists[array.field][local] - round->margin;
            void **pinned = &round->pinned[array.field * count + local];
            void **listed = &round->on_device[array.field * count + local];
            if (to_device) {
                reference_require(halogen_memory_allocate(HALOGEN_MEMORY_PINNED, bytes, pinned));
                reference_require(halogen_memory_allocate(HALOGEN_MEMORY_DEVICE, bytes, listed));
                memcpy(*pinned, host, bytes);
                require_device(
                    device->copy(*listed, *pinned, bytes, HALOGEN_HOST_TO_DEVICE, stream));
                *listed = (char *)*listed + round->margin;
                continue;
            }
            *listed = (char *)*listed - round->margin;
            require_device(device->copy(*pinned, *listed, bytes, HALOGEN_DEVICE_TO_HOST, stream));
            require_device(device->stream_finish(stream));
            memcpy(host, *pinned, bytes);
            reference_require(halogen_memory_free(*pinned));
            reference_require(halogen_memory_free(*listed));
        }
    }
}

void reference_start(reference_round *round)
{
    const size_t fields = (size_t)round->array.exchange->field_count;
    const size_t count = (size_t)halogen_local_count(round->context);
    round->pinned = reference_allocate(fields * count, sizeof(void *));
    round->on_device = reference_allocate(fields * count, sizeof(void *));
    queue_copies(round, true);
    void ***lists = reference_allocate(fields, sizeof *lists);
    for (size_t field = 0; field < fields; ++field) lists[field] = &round->on_device[field * count];
    halogen_field *updated = round->exchange ? NULL : reference_update_fields(round->array, lists);
    reference_require(updated
                          ? halogen_update_device(round->context, stream, updated, (int)fields)
                          : round->array.exchange->start_device(round->exchange, stream, lists));
    free(updated);
    free(lists);
}

void reference_wait(reference_round *round)
{
    if (round->exchange) reference_require(halogen_wait(round->exchange));
    queue_copies(round, false);
    free(round->pinned);
    free(round->on_device);
}

#endif
