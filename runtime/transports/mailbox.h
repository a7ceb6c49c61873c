/* Passes an address from one end of a channel to the other, while an exchange is made.
 *
 * No failure may leave a rank waiting, or a message for a later create. So all listen before the
 * ranks agree to go on, and a listener waits only once they agree that all was told. */
#ifndef HALOGEN_MAILBOX_H
#define HALOGEN_MAILBOX_H

#include "core/core.h"

typedef struct halogen_mailbox {
    int64_t address[2];
    MPI_Request request;
    bool is_listening;
} halogen_mailbox;

static inline halogen_status halogen_listen(const halogen_context *context, int peer,
                                            halogen_mailbox *mailbox)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, mailbox->address, 2, MPI_INT64_T, peer, HALOGEN_SETUP_TAG,
                            context->comm, &mailbox->request));
    mailbox->is_listening = true;
    return HALOGEN_OK;
}

static inline halogen_status halogen_tell(const halogen_context *context, int peer,
                                          const int64_t address[2])
{
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Issend, address, 2, MPI_INT64_T, peer, HALOGEN_SETUP_TAG,
                            context->comm, &request));
    return halogen_await(&request);
}

static inline halogen_status halogen_stop_listening(halogen_mailbox *mailbox, bool was_told)
{
    if (!mailbox->is_listening) return HALOGEN_OK;
    mailbox->is_listening = false;
    if (!was_told) MPI_Cancel(&mailbox->request);
    return halogen_await(&mailbox->request);
}

#endif
