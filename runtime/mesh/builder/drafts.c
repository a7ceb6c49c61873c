/* Files that appear whole or not at all, though several processes may write the same one. Each
 * writes a draft of its own beside the file, and renames it. */
#include "mesh/builder/builder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_ATTEMPTS 100000

halogen_status halogen_cannot_record(const char *path)
{
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM, "cannot record the mesh in %.300s: %s", path,
                        strerror(errno));
}

halogen_status halogen_make_folders(const char *folder)
{
    char path[HALOGEN_PATH_BYTES];
    for (size_t length = 1; length <= strlen(folder); ++length) {
        if (folder[length] != '/' && folder[length] != '\0') continue;
        snprintf(path, sizeof path, "%.*s", (int)length, folder);
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return halogen_cannot_record(path);
    }
    return HALOGEN_OK;
}

/* Threads share a process id, and so may processes on different nodes. */
halogen_status halogen_draft_open(halogen_draft *draft)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; ++attempt) {
        snprintf(draft->own_path, sizeof draft->own_path, "%s.%ld-%d.draft", draft->path,
                 (long)getpid(), attempt);
        draft->file = fopen(draft->own_path, "w+x");
        if (draft->file || errno != EEXIST) break;
    }
    return draft->file ? HALOGEN_OK : halogen_cannot_record(draft->path);
}

halogen_status halogen_draft_close(halogen_draft *draft, halogen_status status)
{
    if (!draft->file) return status;
    const bool failed = ferror(draft->file);
    const bool is_whole = fclose(draft->file) == 0 && !failed;
    draft->file = NULL;
    if (status == HALOGEN_OK && (!is_whole || rename(draft->own_path, draft->path) != 0))
        status = halogen_cannot_record(draft->path);
    if (status != HALOGEN_OK) remove(draft->own_path);
    return status;
}
