/* Scenarios about parcels whose size is known only at run time. */
#include "scenario.h"

#include "halogen_payload.h"
#include "halogen_progress.h"

#include <stdalign.h>

typedef struct ledger {
    int round, packed, unpacked, last_pair;
    bool is_too_large;
} ledger;

/* Every fifth round has nothing at all. Some parcels are too large for MPI to buffer. */
static size_t parcel_size(void *data, int from, int to)
{
    static const size_t sizes[] = {0, 1, 300000, 24, 0, 4097, 7};
    const ledger *book = data;
    if (book->is_too_large) return (size_t)1 << 31;
    return book->round % 5 == 0 ? 0 : sizes[(book->round + 3 * from + to) % 7];
}

static unsigned char byte_of(const ledger *book, int from, int to, size_t place)
{
    return (unsigned char)(place * 7 + (size_t)(book->round + 16 * from + 64 * to));
}

static void pack(void *data, int from, int to, void *parcel, size_t bytes)
{
    ledger *book = data;
    for (size_t i = 0; i < bytes; ++i) ((unsigned char *)parcel)[i] = byte_of(book, from, to, i);
    ++book->packed;
}

static void unpack(void *data, int from, int to, const void *parcel, size_t bytes)
{
    ledger *book = data;
    EXPECT(bytes == parcel_size(book, from, to) && (from + to) % 2 == 1);
    EXPECT((uintptr_t)parcel % alignof(max_align_t) == 0 && 4 * to + from > book->last_pair);
    for (size_t i = 0; i < bytes; ++i)
        EXPECT(((const unsigned char *)parcel)[i] == byte_of(book, from, to, i));
    book->last_pair = 4 * to + from;
    ++book->unpacked;
}

static const halogen_payload_calls calls = {parcel_size, pack, unpack};

/* In every third round, rank 0 sits in a barrier that the others enter only after their wait. */
static void send_parcels(creator *create, bool in_background)
{
    fixture f = set_up(create, 1);
    if (in_background) OK(halogen_start_progress_thread(f.context, HALOGEN_ANY_CORE));
    halogen_exchange *payload = NULL;
    OK(halogen_payload_create(f.exchanges[0], &payload));
    for (int round = 0; round < 22; ++round) {
        ledger book = {.round = round, .last_pair = -1};
        OK(halogen_payload_start(payload, &calls, &book));
        if (round % 3 == 0 && rank == 0) MPI_Barrier(MPI_COMM_WORLD);
        OK(halogen_wait(payload));
        if (round % 3 == 0 && rank != 0) MPI_Barrier(MPI_COMM_WORLD);
        if (create == ring_halo_create) {
            EXPECT(book.packed == 2 * halogen_local_count(f.context));
            EXPECT(book.unpacked == book.packed);
        } else {
            EXPECT(book.packed == (rank == 0) && book.unpacked == (rank == rank_count - 1));
        }
    }
    OK(halogen_exchange_destroy(payload));
    tear_down(&f);
}

static void parcels_of_any_size(void)
{
    send_parcels(ring_halo_create, false);
    send_parcels(ring_one_way_create, false);
}

static void parcels_with_background_threads(void)
{
    send_parcels(ring_halo_create, true);
}

static void refused_parcels_stay_with_the_model(void)
{
    fixture f = set_up(ring_halo_create, 1);
    halogen_exchange *payload = NULL;
    OK(halogen_payload_create(f.exchanges[0], &payload));
    ledger book = {.round = 1, .last_pair = -1, .is_too_large = true};
    FAILS(halogen_payload_start(f.exchanges[0], &calls, &book), HALOGEN_ERROR_ARGUMENT, "not made");
    FAILS(halogen_payload_start(payload, NULL, &book), HALOGEN_ERROR_ARGUMENT, "NULL");
    FAILS(halogen_payload_start(payload, &calls, &book), HALOGEN_ERROR_LIMIT, "2147483648 bytes");
    EXPECT(book.packed == 0);
    book.is_too_large = false;
    OK(halogen_payload_start(payload, &calls, &book));
    OK(halogen_exchange_destroy(f.exchanges[0]));
    f.exchanges[0] = NULL;
    OK(halogen_wait(payload));
    EXPECT(book.unpacked == 2 * halogen_local_count(f.context));
    OK(halogen_exchange_destroy(payload));
    tear_down(&f);
}

const scenario payload_scenarios[] = {
    {"parcels_of_any_size", parcels_of_any_size},
    {"parcels_with_background_threads", parcels_with_background_threads},
    {"refused_parcels_stay_with_the_model", refused_parcels_stay_with_the_model},
    {NULL, NULL},
};
