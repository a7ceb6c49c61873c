/* Gives a builder one bad mesh after another, on two ranks with a domain of 6 cells and 8
 * edges each. Every rank must get the error, with its cause. */
#include "halogen_payload.h"
#include "loose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIST(...)                                                                                  \
    (int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int)), (int[])                                     \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

typedef halogen_status creator(halogen_context *, halogen_exchange **);

static int rank;
static halogen_builder *builder;

static void begin(int index_base)
{
    halogen_builder_create(&loose_mesh, index_base, &builder);
    halogen_builder_points(builder, rank, "cell", 6);
    halogen_builder_points(builder, rank, "edge", 8);
}

static void send(int from, int to, int count, const int *points)
{
    if (rank == from) halogen_builder_send(builder, "halo", from, to, count, points);
}

static void receive(int from, int to, int count, const int *points, const int *sign)
{
    if (rank == to) halogen_builder_receive(builder, "halo", from, to, count, points, sign);
}

static void expect(halogen_status status, const char *words)
{
    if (words ? status != HALOGEN_OK && strstr(halogen_last_error(), words) : status == HALOGEN_OK)
        return;
    fprintf(stderr, "rank %d expected '%s', but has status %d and '%s'\n", rank,
            words ? words : "success", status, halogen_last_error());
    _Exit(1);
}

static void refused(creator *create, const char *words)
{
    halogen_context *context = NULL;
    halogen_exchange *exchange = NULL;
    const halogen_status status = halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context);
    expect(status, create ? NULL : words);
    if (create) expect(create(context, &exchange), words);
    expect(halogen_context_destroy(context), NULL);
}

static void bad_halves(void)
{
    begin(0);
    send(0, 1, LIST(0, 1, 2, 3, 4));
    receive(0, 1, LIST(0, 1, 2, 3), NULL);
    refused(NULL, "link domain0 -> domain1 packs 5 points but unpacks 4");
    begin(0);
    send(1, 0, LIST(0));
    refused(NULL, "domain1 -> domain0 packs 1 point but unpacks 0: its receiving half is missing");
    begin(0);
    send(0, 1, LIST(0));
    receive(0, 1, LIST(5), NULL);
    receive(1, 1, LIST(4), NULL);
    refused(NULL, "domain1 -> domain1 packs 0 points but unpacks 1: its sending half is missing");
    begin(0);
    send(1, 0, LIST(6));
    refused(NULL, "HtoB point 6 is out of range: domain1 has 6 points on cell, counting from 0; is "
                  "index_base right?");
    begin(1);
    receive(1, 0, LIST(-3), NULL);
    refused(NULL, "BtoH point -3 is out of range");
    begin(0);
    send(0, 2, LIST(0));
    refused(NULL, "has a link domain0 -> domain2, but the domains are 0 to 1");
    begin(0);
    receive(0, 1, LIST(0), (int[]){0});
    refused(NULL, "a sign is 0, but must be +1 or -1");
    begin(1);
    send(0, 1, LIST(1, 1));
    receive(0, 1, LIST(6, 6), (int[]){1, -1});
    refused(NULL, "lists domain0[1] -> domain1[6] with both signs");
}

static void bad_uses(void)
{
    begin(0);
    send(0, 1, LIST(0, 1));
    receive(0, 1, LIST(5, 5), NULL);
    refused(loose_fill_create, "conflict in pattern halo of exchange fill: the destination "
                               "domain1[5] has two sources, domain0[0] and domain0[1]");
    begin(0);
    send(0, 1, LIST(0));
    receive(0, 1, LIST(5), NULL);
    send(1, 0, LIST(5));
    receive(1, 0, LIST(4), NULL);
    refused(loose_fill_create, "chain in pattern halo of exchange fill: domain1[5] is both a "
                               "destination and a source: domain0[0] -> domain1[5] -> domain0[4]");
    for (int i = 0; i < 2; ++i) {
        begin(0);
        send(1, 1, LIST(0));
        receive(1, 1, LIST(4), (int[]){-1});
        refused(i ? loose_least_create : loose_narrow_create,
                i ? "op: min has no meaning for the vector field u on the signed pattern halo"
                  : "domain1[4] of pattern halo is out of range: field short has 4 points");
    }
}

static void swap(const char *pattern, int from, int htob, int to, int btoh)
{
    if (rank == from) halogen_builder_send_swapped(builder, pattern, from, to, 1, &htob);
    if (rank == to) halogen_builder_receive_swapped(builder, pattern, from, to, 1, &btoh, NULL);
}

static void bad_swaps(void)
{
    begin(0);
    if (rank == 0) halogen_builder_send_swapped(builder, "halo", 0, 1, LIST(0));
    receive(0, 1, LIST(5), NULL);
    refused(NULL, "its two ends disagree on which points swap");
    begin(1);
    swap("halo", 0, 0, 1, 6);
    refused(NULL, "HtoB point 0 is out of range");
    begin(0);
    swap("halo", 0, 8, 1, 5);
    refused(loose_pair_create, "y at domain0[8] of pattern halo is out of range: field y has 8");
    begin(0);
    swap("halo", 0, 7, 1, 5);
    refused(loose_fill_create, "domain0[7] of pattern halo is out of range: field h has 6");
    begin(0);
    swap("halo", 0, 0, 1, 5);
    refused(loose_half_create, "makes field x read its partner, which is not in exchange half");
    begin(0);
    swap("halo", 0, 0, 1, 5);
    send(0, 1, LIST(0));
    receive(0, 1, LIST(5), NULL);
    refused(loose_pair_create, "two sources, x at domain0[0] and y at domain0[0]");
    begin(0);
    swap("halo", 0, 0, 1, 5);
    send(0, 1, LIST(0));
    receive(0, 1, LIST(5), (int[]){-1});
    refused(loose_fill_create, "lists domain0[0] -> domain1[5] with both signs");
    begin(0);
    swap("halo", 0, 7, 1, 5);
    swap("unused", 1, 5, 0, 2);
    refused(loose_pair_create, "y at domain0[7] -> x at domain1[5] -> y at domain0[2]");
}

static void bad_ids(void)
{
    const int64_t ids[6] = {7, INT64_MAX - rank, -1, -1, -1, -1};
    const char *causes[] = {"the id 7 has no owner", "the id 7 has two owners",
                            "domain1[2] is owned, but has a negative id"};
    for (int i = 0; i < 3; ++i) {
        begin(0);
        halogen_builder_ids(builder, "halo", rank, ids, (int[6]){i > 0, 1, i == 2 && rank}, NULL);
        refused(NULL, causes[i]);
    }
}

static void bad_domains(void)
{
    halogen_context *context = NULL;
    expect(halogen_context_create(&loose_mesh, MPI_COMM_WORLD, NULL, &context), "at run time");
    for (int first = 0; first < 2; ++first) {
        halogen_builder_create(&loose_mesh, 1, &builder);
        halogen_builder_points(builder, first * (rank + 1), "cell", 6);
        refused(NULL, first ? "there is a domain2, but the ranks hold 2" : "2 ranks hold domain0");
    }
    halogen_builder_create(&loose_mesh, 0, &builder);
    refused(NULL, "no rank has given a domain");
    begin(2 * rank);
    refused(NULL, "halogen_builder_create failed");
    begin(0);
    if (rank) halogen_builder_points(builder, 1, "node", 1);
    refused(NULL, "unknown location 'node'; the description has: cell, edge");
    begin(0);
    halogen_builder_send(builder, "halo", 0, 1, LIST(0));
    refused(NULL, "has given no number of points on cell for domain0");
}

/* Only the sender has tables to pack with, yet both ends must see the link. */
static void good_mesh_with_a_payload(void)
{
    halogen_context *context = NULL;
    halogen_exchange *fill = NULL;
    halogen_exchange *payload = NULL;
    begin(0);
    send(0, 1, LIST(0));
    send(0, 1, LIST(1));
    receive(0, 1, LIST(5, 4), NULL);
    expect(halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context), NULL);
    expect(loose_fill_create(context, &fill), NULL);
    expect(halogen_payload_create(fill, &payload), NULL);
    double values[6] = {10 + rank, 20 + rank};
    expect(loose_fill_start(fill, (double *[]){values}), NULL);
    expect(halogen_wait(fill), NULL);
    if (values[5] != 10 * rank || values[4] != 20 * rank) expect(HALOGEN_OK, "the halves in order");
    expect(halogen_record(context, "/dev/null/record"), "cannot record the mesh in /dev/null");
    expect(halogen_exchange_destroy(payload), NULL);
    expect(halogen_exchange_destroy(fill), NULL);
    expect(halogen_context_destroy(context), NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bad_halves();
    bad_uses();
    bad_swaps();
    bad_ids();
    bad_domains();
    good_mesh_with_a_payload();
    MPI_Finalize();
    return 0;
}
