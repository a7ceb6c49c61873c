/* The calls of halogen_update.h for device arrays. They run the general kernel on tables. */
#include "halogen_device_internal.h"

#include "update/update.h"

/* A graph would outlive the buffers of a call that is dropped or resized. */
static halogen_status refuse_capture(const halogen_device *device, void *stream)
{
    bool is_captured = false;
    if (device->is_capturing && device->count() > 0)
        HALOGEN_TRY(
            halogen_device_status(device->is_capturing(stream, &is_captured), "is_capturing"));
    if (!is_captured) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "the stream is being captured, which needs a declared exchange");
}

static halogen_status start_call(halogen_call *call, void *stream, const void *const *lists)
{
    halogen_exchange *exchange = call->exchange;
    /* The work table has the length of each layer. */
    if (call->was_resized && halogen_device_of(exchange)) {
        halogen_device_extension.close_exchange(exchange);
        halogen_remove_attachment(&exchange->attachments, &halogen_device_extension);
        halogen_tables_free(halogen_tables_of(exchange));
    }
    call->was_resized = false;
    if (!halogen_tables_of(exchange) &&
        !halogen_attach(&exchange->attachments, &halogen_tables_extension, sizeof(halogen_tables)))
        return HALOGEN_OUT_OF_MEMORY("the device's plan");
    return halogen_device_start(exchange, halogen_update_device_plan(), stream, lists);
}

halogen_status halogen_group_start_device(halogen_group *group, void *stream,
                                          const halogen_field *fields, int count)
{
    halogen_call *call = NULL;
    HALOGEN_TRY(refuse_capture(halogen_update_device_plan()->device(), stream));
    HALOGEN_TRY(halogen_prepare_call(group, fields, count, true, &call));
    return halogen_note_start(group, call,
                              call ? start_call(call, stream, group->lists) : HALOGEN_OK);
}

halogen_status halogen_update_device(halogen_context *context, void *stream,
                                     const halogen_field *fields, int count)
{
    halogen_group *group = NULL;
    HALOGEN_TRY(halogen_default_group(context, &group));
    HALOGEN_TRY(halogen_group_start_device(group, stream, fields, count));
    return halogen_group_wait(group);
}
