/* Parcels whose size is known only at run time, such as particles that cross into another domain.
 *
 * A payload is an exchange: test, wait, callbacks and destroy are the usual ones. In each round it
 * carries one parcel from domain to domain wherever the exchange that it was made from has a link.
 */
#ifndef HALOGEN_PAYLOAD_H
#define HALOGEN_PAYLOAD_H

#include "halogen.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is called once for each pair of domains, by ascending `to` and then `from`, whatever the
 * ranks and the order of arrival. Pack and unpack are called for empty parcels too. Parcels are
 * aligned for any type. */
typedef struct halogen_payload_calls {
    /* In start, for parcels that leave this rank's domains: all sizes, and then all packs. */
    size_t (*size)(void *data, int from, int to);
    void (*pack)(void *data, int from, int to, void *parcel, size_t bytes);
    /* In the test or wait that ends the round, or else just before its callback. */
    void (*unpack)(void *data, int from, int to, const void *parcel, size_t bytes);
} halogen_payload_calls;

/* Collective, and ordered with the other creates. `like` may be destroyed afterwards. */
halogen_status halogen_payload_create(const halogen_exchange *like, halogen_exchange **payload);

/* `calls` is copied. */
halogen_status halogen_payload_start(halogen_exchange *payload, const halogen_payload_calls *calls,
                                     void *data);

#ifdef __cplusplus
}
#endif

#endif
