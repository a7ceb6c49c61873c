/* A context's settings: from the options, and from the environment. */
#include "core/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

halogen_status halogen_read_choice(const char *variable, const char *option,
                                   const char *const *names, unsigned *value)
{
    const char *name = getenv(variable);
    const bool is_named = name && *name;
    char choices[128] = "";
    for (unsigned i = 0; names[i]; ++i) {
        if (is_named ? strcmp(name, names[i]) == 0 : *value == i) {
            *value = i;
            return HALOGEN_OK;
        }
        const size_t length = strlen(choices);
        snprintf(choices + length, sizeof choices - length, "%s%s",
                 i == 0         ? ""
                 : names[i + 1] ? ", "
                                : " or ",
                 names[i]);
    }
    if (is_named)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is '%s', but must be %s", variable, name,
                            choices);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "options.%s is %d, which is unknown", option,
                        (int)*value);
}

halogen_status halogen_read_switch(const char *variable, bool *value)
{
    const char *text = getenv(variable);
    if (!text || !*text) return HALOGEN_OK;
    *value = strcmp(text, "1") == 0;
    if (*value || strcmp(text, "0") == 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is '%s', but must be 0 or 1", variable, text);
}

/* Not by strtod, which would follow the model's locale. */
halogen_status halogen_read_timeout(double *seconds)
{
    const char *text = getenv("HALOGEN_TIMEOUT");
    double weight = 0; /* of the next digit, once past the point */
    for (const char *next = text; next && *next; ++next) {
        if (*next == '.' && weight == 0 && strlen(text) > 1) {
            weight = 0.1;
        } else if (*next >= '0' && *next <= '9' && *seconds < 1e8) {
            *seconds =
                weight > 0 ? *seconds + weight * (*next - '0') : 10 * *seconds + (*next - '0');
            weight /= 10;
        } else {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "HALOGEN_TIMEOUT is '%s', but must be seconds, such as 60 or 0.5",
                                text);
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_read_settings(halogen_context *context, const halogen_options *options)
{
    unsigned messages = options->messages;
    HALOGEN_TRY(halogen_read_choice("HALOGEN_MESSAGES", "messages",
                                    (const char *const[]){"peer", "field", "chunk", NULL},
                                    &messages));
    context->messages = (halogen_messages)messages;
    context->synchronous = options->synchronous_send;
    HALOGEN_TRY(halogen_read_switch("HALOGEN_SYNCHRONOUS_SEND", &context->synchronous));
    return halogen_read_timeout(&context->timeout);
}
