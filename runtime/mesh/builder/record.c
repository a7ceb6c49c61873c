/* Writes a built mesh as a description. Rank 0 takes the transfers of one rank at a time. */
#include "mesh/builder/builder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HEADING "# Recorded by halogen."
#define LONGEST_INLINE_LIST 16
#define LONGEST_FOLDER 3800
#define PATH_BYTES 4096

typedef struct recorder {
    const halogen_context *context;
    const char *folder;
    char path[PATH_BYTES], draft[PATH_BYTES];
    FILE *file;
    halogen_status status;
    halogen_pairs arrived;
    int most_words; /* in a message */
} recorder;

typedef struct column {
    const char *key;
    long (*value)(const halogen_pair *transfer);
} column;

static long htob_of(const halogen_pair *transfer)
{
    return (long)halogen_htob(transfer);
}

static long btoh_of(const halogen_pair *transfer)
{
    return (long)halogen_btoh(transfer);
}

static long sign_of(const halogen_pair *transfer)
{
    return halogen_is_negated(transfer) ? -1 : 1;
}

static halogen_status cannot_write(const char *path)
{
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM, "cannot record the mesh in %.300s: %s", path,
                        strerror(errno));
}

static halogen_status close_file(FILE *file, const char *path)
{
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? cannot_write(path) : HALOGEN_OK;
}

static halogen_status write_list_file(const recorder *out, const char *pattern, column list,
                                      const halogen_pair *first, const halogen_pair *end)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s.%s.%d-%d%s.%s", out->folder, out->context->mesh->name,
             pattern, halogen_from(first), halogen_to(first),
             halogen_is_swapped(first) ? ".swap" : "", list.key);
    fprintf(out->file, "{file: %s}", path + strlen(out->folder) + 1);
    FILE *file = fopen(path, "w");
    if (!file) return cannot_write(path);
    for (const halogen_pair *next = first; next < end; ++next)
        fprintf(file, "%ld\n", list.value(next));
    return close_file(file, path);
}

static halogen_status write_list(const recorder *out, const char *pattern, column list,
                                 const halogen_pair *first, const halogen_pair *end)
{
    const long start = list.value(first);
    const long step = end - first > 1 ? list.value(first + 1) - start : 0;
    bool is_even = true;
    for (const halogen_pair *next = first + 1; is_even && next < end; ++next)
        is_even = list.value(next) - list.value(next - 1) == step;
    if (list.value == sign_of && is_even && step == 0) {
        if (start < 0) fputs(", sign: -1", out->file);
        return HALOGEN_OK;
    }
    fprintf(out->file, ", %s: ", list.key);
    if (is_even && step != 0 && end - first > 2) {
        fprintf(out->file, "{start: %ld, count: %td, step: %ld}", start, end - first, step);
        return HALOGEN_OK;
    }
    if (end - first > LONGEST_INLINE_LIST) return write_list_file(out, pattern, list, first, end);
    for (const halogen_pair *next = first; next < end; ++next)
        fprintf(out->file, "%s%ld", next == first ? "[" : ", ", list.value(next));
    fputs("]", out->file);
    return HALOGEN_OK;
}

/* Writes the links that end on `rank`. */
static halogen_status write_links(const recorder *out, const char *pattern,
                                  const halogen_pairs *transfers, int rank, bool *has_links)
{
    static const column columns[] = {{"HtoB", htob_of}, {"BtoH", btoh_of}, {"sign", sign_of}};
    for (size_t i = 0; i < transfers->count;) {
        const halogen_pair *first = &transfers->items[i];
        const halogen_pair *end = halogen_end_of_equals(transfers, first);
        i += (size_t)(end - first);
        if (out->context->domain_rank[halogen_to(first)] != rank) continue;
        fprintf(out->file, "\n      - {from: %d, to: %d", halogen_from(first), halogen_to(first));
        for (int k = 0; k < 3; ++k) HALOGEN_TRY(write_list(out, pattern, columns[k], first, end));
        fputs(halogen_is_swapped(first) ? ", swap: true}" : "}", out->file);
        *has_links = true;
    }
    return HALOGEN_OK;
}

/* ---- The file ---- */

static halogen_status make_folders(const char *folder)
{
    char path[PATH_BYTES];
    for (size_t length = 1; length <= strlen(folder); ++length) {
        if (folder[length] != '/' && folder[length] != '\0') continue;
        snprintf(path, sizeof path, "%.*s", (int)length, folder);
        if (mkdir(path, 0777) != 0 && errno != EEXIST) return cannot_write(path);
    }
    return HALOGEN_OK;
}

/* An earlier record goes first, since its list files are about to change. */
static halogen_status remove_earlier(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) return errno == ENOENT ? HALOGEN_OK : cannot_write(path);
    char line[sizeof HEADING] = "";
    const bool is_record = fgets(line, sizeof line, file) && strcmp(line, HEADING) == 0;
    fclose(file);
    if (is_record) return remove(path) == 0 ? HALOGEN_OK : cannot_write(path);
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM,
                        "%.300s is not a record, so it stays: record into another folder", path);
}

static halogen_status begin_file(recorder *out)
{
    const halogen_context *context = out->context;
    const halogen_outline *outline = context->mesh->outline;
    if (!out->folder || !*out->folder || strlen(out->folder) > LONGEST_FOLDER)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the folder to record in is empty or too long");
    snprintf(out->path, PATH_BYTES, "%s/%s.yaml", out->folder, context->mesh->name);
    snprintf(out->draft, PATH_BYTES, "%s/%s.draft", out->folder, context->mesh->name);
    HALOGEN_TRY(make_folders(out->folder));
    HALOGEN_TRY(remove_earlier(out->path));
    out->file = fopen(out->draft, "w");
    if (!out->file) return cannot_write(out->draft);
    fprintf(out->file, HEADING "\nformat: 1\nname: \"%s\"\nfallback: true\n\ndomains:\n",
            context->mesh->name);
    for (int domain = 0; domain < context->domain_count; ++domain) {
        fputs("  - size: {", out->file);
        for (int k = 0; k < outline->location_count; ++k) {
            fprintf(out->file, "%s\"%s\": %d", k ? ", " : "", outline->locations[k],
                    halogen_points_of(halogen_topology_of(context), domain, k));
        }
        fputs("}\n", out->file);
    }
    fputs(outline->pattern_count ? "\npatterns:\n" : "\npatterns: {}\n", out->file);
    return HALOGEN_OK;
}

static halogen_status end_file(recorder *out, halogen_status status)
{
    if (!out->file) return status;
    fputs("\n", out->file);
    for (const char *const *piece = out->context->mesh->outline->declarations; *piece; ++piece)
        fputs(*piece, out->file);
    if (status == HALOGEN_OK) {
        status = close_file(out->file, out->draft);
    } else {
        fclose(out->file);
    }
    if (status == HALOGEN_OK && rename(out->draft, out->path) != 0)
        status = cannot_write(out->path);
    if (status != HALOGEN_OK) remove(out->draft);
    return status;
}

/* ---- Gathering ---- */

static halogen_status receive_from(recorder *out, int rank)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status arrival;
    int done = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, out->arrived.items, out->most_words, MPI_UINT64_T, rank,
                            HALOGEN_SETUP_TAG, out->context->comm, &request));
    /* halogen_await gives no status, so this looks at the request without ending it. */
    for (int64_t deadline = 0; !done && !halogen_yield_until(&deadline, out->context->timeout);)
        HALOGEN_TRY(HALOGEN_MPI(MPI_Request_get_status, request, &done, &arrival));
    if (!done) MPI_Cancel(&request);
    HALOGEN_TRY(halogen_await(&request));
    if (!done) {
        return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT, "halogen_record has waited %g s for rank %d",
                            out->context->timeout, rank);
    }
    int words = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Get_count, &arrival, MPI_UINT64_T, &words));
    out->arrived.count = (size_t)words / 2;
    return HALOGEN_OK;
}

/* Goes on after a failure to write, since the other ranks wait for their turn. */
static halogen_status gather_pattern(recorder *out, int pattern)
{
    const halogen_context *context = out->context;
    const halogen_outline *outline = context->mesh->outline;
    const halogen_pairs *own = &halogen_topology_of(context)->transfers[pattern];
    if (context->rank != 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Issend, own->items, 2 * (int)own->count, MPI_UINT64_T, 0,
                                HALOGEN_SETUP_TAG, context->comm, &request));
        return halogen_await(&request);
    }
    const char *name = outline->patterns[pattern];
    fprintf(out->file, "  \"%s\":\n    location: \"%s\"\n    links:", name,
            outline->locations[outline->pattern_locations[pattern]]);
    bool has_links = false;
    for (int rank = 0; rank < context->rank_count; ++rank) {
        if (rank > 0) HALOGEN_TRY(receive_from(out, rank));
        if (out->status == HALOGEN_OK)
            out->status = write_links(out, name, rank ? &out->arrived : own, rank, &has_links);
    }
    fputs(has_links ? "\n" : " []\n", out->file);
    return HALOGEN_OK;
}

static halogen_status gather(recorder *out)
{
    const halogen_context *context = out->context;
    const int pattern_count = context->mesh->outline->pattern_count;
    int64_t longest = 0;
    for (int i = 0; i < pattern_count; ++i) {
        const int64_t count = (int64_t)halogen_topology_of(context)->transfers[i].count;
        if (count > longest) longest = count;
    }
    HALOGEN_TRY(halogen_reduce_in_place(context->comm, &longest, 1, MPI_INT64_T, MPI_MAX));
    if (longest >= INT32_MAX / 2)
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "a rank has too many transfers to record");
    out->most_words = 2 * (int)longest;
    halogen_status status = HALOGEN_OK;
    if (context->rank == 0) status = halogen_pairs_reserve(&out->arrived, (size_t)longest);
    if (context->rank == 0 && status == HALOGEN_OK) status = begin_file(out);
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, NULL));
    for (int i = 0; i < pattern_count; ++i) HALOGEN_TRY(gather_pattern(out, i));
    return HALOGEN_OK;
}

halogen_status halogen_record(const halogen_context *context, const char *folder)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    halogen_name_call(__func__, "");
    if (!halogen_topology_of(context)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "only a context that a builder made has a mesh to record");
    }
    recorder out = {context, folder, .status = HALOGEN_OK};
    const halogen_status gathered = gather(&out);
    halogen_pairs_free(&out.arrived);
    if (gathered != HALOGEN_OK) return end_file(&out, gathered);
    return halogen_agree(context->comm, end_file(&out, out.status), NULL, NULL);
}
