/* Prints the transfers that the check program reads for the first field, one on each line. */
#include "halogen_reference.h"

#include <stdio.h>

int main(void)
{
    const reference_field *field = &halogen_reference.exchanges[0].fields[0];
    for (const reference_link *link = reference_list(field->links); link->count; ++link) {
        for (ptrdiff_t k = 0; k < link->count; ++k) {
            printf("%d %d %td %td %td\n", link->from, link->to, link->htob[k], link->btoh[k],
                   link->sign ? link->sign[k] : 1);
        }
    }
    return 0;
}
