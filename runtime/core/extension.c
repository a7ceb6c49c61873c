/* The lists of extensions on a context or an exchange. */
#include "core/extension.h"

#include <stdlib.h>

const char *const halogen_activity_names[HALOGEN_ACTIVITY_COUNT] = {"pack", "local", "wait",
                                                                    "unpack"};

void *halogen_attach(halogen_attachments *list, const halogen_extension *extension, size_t bytes)
{
    halogen_attachment *made = calloc(1, sizeof *made + bytes);
    if (!made) return NULL;
    made->extension = extension;
    made->next = *list;
    *list = made;
    return made->state;
}

void halogen_remove_attachment(halogen_attachments *list, const halogen_extension *extension)
{
    halogen_attachment *before = NULL;
    halogen_attachment *one = *list;
    for (; one && one->extension != extension; one = one->next) before = one;
    if (!one) return;
    if (before) {
        before->next = one->next;
    } else {
        *list = one->next;
    }
    free(one);
}
