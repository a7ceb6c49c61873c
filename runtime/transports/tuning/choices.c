/* HALOGEN_TUNE_FILE. A line has a key, the ways on and off the node, and the exchange's name for
 * the reader. */
#include "transports/tuning/tuning.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static halogen_status fail_on_file(const char *action, const char *path)
{
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM, "HALOGEN_TUNE_FILE: cannot %s %.300s: %s", action,
                        path, strerror(errno));
}

/* False if the line is neither blank nor a choice. */
static bool read_line(const char *line, halogen_choice *choice)
{
    char words[1 + HALOGEN_DISTANCE_COUNT][32];
    const int count = sscanf(line, "%31s %31s %31s", words[0], words[1], words[2]);
    if (count <= 0 || words[0][0] == '#') return true;
    char *end = NULL;
    halogen_choice found = {.key = strtoull(words[0], &end, 16)};
    if (count < 3 || *end) return false;
    for (int i = 0; i < HALOGEN_DISTANCE_COUNT; ++i) {
        found.ways[i] = halogen_find_way(words[1 + i]);
        if (!found.ways[i] && strcmp(words[1 + i], "-") != 0) return false;
    }
    if (found.key == choice->key) *choice = found;
    return true;
}

halogen_status halogen_read_choice_file(const char *path, halogen_choice *choice)
{
    FILE *file = fopen(path, "r");
    if (!file) return errno == ENOENT ? HALOGEN_OK : fail_on_file("read", path);
    halogen_status status = HALOGEN_OK;
    char *line = NULL;
    size_t room = 0;
    for (long number = 1; status == HALOGEN_OK && getline(&line, &room, file) >= 0; ++number) {
        if (read_line(line, choice)) continue;
        line[strcspn(line, "\r\n")] = '\0';
        status = HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                              "HALOGEN_TUNE_FILE: line %ld of %.300s is not a key and two known "
                              "ways, in plain text with no byte order mark: '%.80s'",
                              number, path, line);
    }
    if (status == HALOGEN_OK && ferror(file)) status = fail_on_file("read", path);
    free(line);
    fclose(file);
    return status;
}

/* In one write, since other jobs may append too. An editor may have left the last line open. */
halogen_status halogen_append_choice(const char *path, const halogen_choice *choice,
                                     const char *exchange)
{
    FILE *file = fopen(path, "a+");
    if (!file) return fail_on_file("write", path);
    const bool is_open = fseek(file, -1, SEEK_END) == 0 && getc(file) != '\n';
    fseek(file, 0, SEEK_END);
    const halogen_way *const *ways = choice->ways;
    fprintf(file, "%s%016" PRIx64 " %-10s %-10s %s\n", is_open ? "\n" : "", choice->key,
            ways[0] ? ways[0]->name : "-", ways[1] ? ways[1]->name : "-", exchange);
    return fclose(file) == 0 ? HALOGEN_OK : fail_on_file("write", path);
}
