/* Writes the global id of each point of each domain, as FOLDER/DOMAIN.txt. */
#include "box.h"

#include <stdio.h>

static int dump(const char *path, int domain)
{
    FILE *file = fopen(path, "w");
    if (!file) return EOF;
    for (int point = 0; point < DOMAIN_NODES; ++point) {
        long long id = 0;
        for (int axis = 2; axis >= 0; --axis) {
            id = id * (LAST_LINE + 1) + grid_line(domain, point, axis);
        }
        fprintf(file, "%lld\n", id);
    }
    return fclose(file);
}

int main(int argc, char **argv)
{
    for (int domain = 0; domain < DOMAINS; ++domain) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d.txt", argc > 1 ? argv[1] : ".", domain);
        if (dump(path, domain) == 0) continue;
        perror(path);
        return 1;
    }
    return 0;
}
