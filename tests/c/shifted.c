/* For each field of each exchange, puts the array of domain 1 ever further behind that of domain 0,
 * and prints the distances in bytes that start refuses. It runs on one rank.
 * Usage: program */
#include "halogen_reference.h"

#include <stdio.h>
#include <stdlib.h>

#define ARRAY_BYTES 4096
#define MOST 4 /* fields, and domains */

static _Alignas(8) char memory[MOST][MOST][ARRAY_BYTES];

static void try_distances(reference_round *one, int shifted)
{
    for (int field = 0; field < MOST; ++field) {
        for (int domain = 0; domain < MOST; ++domain)
            one->lists[field][domain] = memory[field][domain];
    }
    const reference_exchange *exchange = one->array.exchange;
    printf("%s %s", exchange->name, exchange->fields[shifted].name);
    for (int distance = 0; distance < ARRAY_BYTES / 2; distance += 8) {
        one->lists[shifted][1] = memory[shifted][0] + distance;
        const halogen_status status = exchange->start(one->exchange, one->lists);
        if (status == HALOGEN_ERROR_ARGUMENT) printf(" %d", distance);
        if (status != HALOGEN_ERROR_ARGUMENT) reference_require(halogen_wait(one->exchange));
    }
    puts("");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    reference_open();
    halogen_context *context = reference_create_context((halogen_options){0}, NULL);
    void *arrays[MOST][MOST];
    void **lists[MOST] = {arrays[0], arrays[1], arrays[2], arrays[3]};
    for (const reference_exchange *next = halogen_reference.exchanges; next->name; ++next) {
        reference_round one = {.array = {next}, .context = context, .lists = lists};
        reference_require(next->create(context, NULL, &one.exchange));
        for (int field = 0; field < next->field_count; ++field) try_distances(&one, field);
        reference_require(halogen_exchange_destroy(one.exchange));
    }
    reference_require(halogen_context_destroy(context));
    reference_close();
    MPI_Finalize();
    return 0;
}
