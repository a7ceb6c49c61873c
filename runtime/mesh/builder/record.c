/* Writes a built mesh, by itself and within a description. Rank 0 takes the transfers of one rank
 * at a time.
 *
 * Another communicator or job may record into the same folder at once. Each file is replaced in one
 * step, and a list file is named after its content, so that no record's lists ever change. */
#include "mesh/builder/builder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "# Recorded by halogen."
#define LONGEST_INLINE_LIST 16
#define LONGEST_FOLDER 3800

typedef struct recorder {
    const halogen_context *context;
    const char *folder;
    halogen_draft mesh, description;
    halogen_status status;
    halogen_pairs part;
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

static halogen_status write_list_file(const recorder *out, const char *pattern, column list,
                                      const halogen_pair *first, const halogen_pair *end)
{
    uint64_t digest = 0;
    for (const halogen_pair *next = first; next < end; ++next)
        digest = halogen_digest(digest, (uint64_t)list.value(next));
    halogen_draft draft;
    snprintf(draft.path, sizeof draft.path, "%s/%s.%s.%d-%d.%016" PRIx64 ".%s", out->folder,
             out->context->mesh->name, pattern, halogen_from(first), halogen_to(first), digest,
             list.key);
    fprintf(out->mesh.file, "{file: %s}", draft.path + strlen(out->folder) + 1);
    HALOGEN_TRY(halogen_draft_open(&draft));
    for (const halogen_pair *next = first; next < end; ++next)
        fprintf(draft.file, "%ld\n", list.value(next));
    return halogen_draft_close(&draft, HALOGEN_OK);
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
        if (start < 0) fputs(", sign: -1", out->mesh.file);
        return HALOGEN_OK;
    }
    fprintf(out->mesh.file, ", %s: ", list.key);
    if (is_even && step != 0 && end - first > 2) {
        fprintf(out->mesh.file, "{start: %ld, count: %td, step: %ld}", start, end - first, step);
        return HALOGEN_OK;
    }
    if (end - first > LONGEST_INLINE_LIST) return write_list_file(out, pattern, list, first, end);
    for (const halogen_pair *next = first; next < end; ++next)
        fprintf(out->mesh.file, "%s%ld", next == first ? "[" : ", ", list.value(next));
    fputs("]", out->mesh.file);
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
        fprintf(out->mesh.file, "\n      - {from: %d, to: %d", halogen_from(first),
                halogen_to(first));
        for (int k = 0; k < 3; ++k) HALOGEN_TRY(write_list(out, pattern, columns[k], first, end));
        fputs(halogen_is_swapped(first) ? ", swap: true}" : "}", out->mesh.file);
        *has_links = true;
    }
    return HALOGEN_OK;
}

/* ---- The two files ---- */

/* Only an earlier record may be replaced. */
static halogen_status open_record(const recorder *out, const char *suffix, halogen_draft *draft)
{
    snprintf(draft->path, sizeof draft->path, "%s/%s%s", out->folder, out->context->mesh->name,
             suffix);
    FILE *earlier = fopen(draft->path, "r");
    if (!earlier)
        return errno == ENOENT ? halogen_draft_open(draft) : halogen_cannot_record(draft->path);
    char line[sizeof HEADING] = "";
    const bool is_record = fgets(line, sizeof line, earlier) && strcmp(line, HEADING) == 0;
    fclose(earlier);
    if (is_record) return halogen_draft_open(draft);
    return HALOGEN_FAIL(HALOGEN_ERROR_SYSTEM,
                        "%.300s is not a record, so it stays: record into another folder",
                        draft->path);
}

static halogen_status begin_files(recorder *out)
{
    if (!out->folder || !*out->folder || strlen(out->folder) > LONGEST_FOLDER)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the folder to record in is empty or too long");
    HALOGEN_TRY(halogen_make_folders(out->folder));
    HALOGEN_TRY(open_record(out, ".yaml", &out->description));
    HALOGEN_TRY(open_record(out, ".mesh.yaml", &out->mesh));
    fputs(HEADING "\n\n", out->mesh.file);
    return HALOGEN_OK;
}

static halogen_status begin_lists(recorder *out)
{
    const halogen_context *context = out->context;
    const halogen_outline *outline = context->mesh->outline;
    HALOGEN_TRY(begin_files(out));
    fputs("domains:\n", out->mesh.file);
    for (int domain = 0; domain < context->domain_count; ++domain) {
        fputs("  - size: {", out->mesh.file);
        for (int k = 0; k < outline->location_count; ++k) {
            fprintf(out->mesh.file, "%s\"%s\": %d", k ? ", " : "", outline->locations[k],
                    halogen_points_of(halogen_topology_of(context), domain, k));
        }
        fputs("}\n", out->mesh.file);
    }
    fputs(outline->pattern_count ? "\npatterns:\n" : "\npatterns: {}\n", out->mesh.file);
    return HALOGEN_OK;
}

static void write_pieces(const char *const *pieces, FILE *file)
{
    for (; pieces && *pieces; ++pieces) fputs(*pieces, file);
}

/* It repeats the mesh, so that the two files can't come from different writers. */
static halogen_status write_description(const recorder *out)
{
    const halogen_mesh *mesh = out->context->mesh;
    FILE *file = out->description.file;
    fprintf(file, HEADING "\nformat: 1\nname: \"%s\"\nfallback: true", mesh->name);
    if (fseek(out->mesh.file, (long)strlen(HEADING), SEEK_SET) != 0)
        return halogen_cannot_record(out->mesh.path);
    char block[BUFSIZ];
    for (size_t bytes = 0; (bytes = fread(block, 1, sizeof block, out->mesh.file)) > 0;)
        fwrite(block, 1, bytes, file);
    fputs("\n", file);
    if (halogen_layout_of(out->context)) write_pieces(mesh->outline->frame->own_patterns, file);
    write_pieces(mesh->outline->declarations, file);
    return HALOGEN_OK;
}

static halogen_status end_files(recorder *out, halogen_status status)
{
    if (status == HALOGEN_OK && out->mesh.file) status = write_description(out);
    return halogen_draft_close(&out->description, halogen_draft_close(&out->mesh, status));
}

/* ---- Gathering ---- */

static halogen_status receive_part(recorder *out, int rank)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status arrival;
    int done = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, out->part.items, out->most_words, MPI_UINT64_T, rank,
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
    out->part.count = (size_t)words / 2;
    return HALOGEN_OK;
}

/* Goes on after a failure to write, since the other ranks wait for their turn. */
static halogen_status gather_pattern(recorder *out, int pattern)
{
    const halogen_context *context = out->context;
    const halogen_outline *outline = context->mesh->outline;
    halogen_pairs *part = &out->part;
    part->count = 0;
    HALOGEN_TRY(halogen_expand(&halogen_topology_of(context)->transfers[pattern], part));
    if (context->rank != 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Issend, part->items, 2 * (int)part->count, MPI_UINT64_T, 0,
                                HALOGEN_SETUP_TAG, context->comm, &request));
        return halogen_await(&request);
    }
    const char *name = outline->patterns[pattern];
    fprintf(out->mesh.file, "  \"%s\":\n    location: \"%s\"\n    links:", name,
            outline->locations[outline->pattern_locations[pattern]]);
    bool has_links = false;
    for (int rank = 0; rank < context->rank_count; ++rank) {
        if (rank > 0) HALOGEN_TRY(receive_part(out, rank));
        if (out->status == HALOGEN_OK && part->items)
            out->status = write_links(out, name, part, rank, &has_links);
    }
    fputs(has_links ? "\n" : " []\n", out->mesh.file);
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
    const size_t own_longest = (size_t)longest;
    HALOGEN_TRY(halogen_reduce_in_place(context->comm, &longest, 1, MPI_INT64_T, MPI_MAX));
    if (longest >= INT32_MAX / 2)
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "a rank has too many transfers to record");
    out->most_words = 2 * (int)longest;
    halogen_status status =
        halogen_pairs_reserve(&out->part, context->rank == 0 ? (size_t)longest : own_longest);
    if (context->rank == 0 && status == HALOGEN_OK) status = begin_lists(out);
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, NULL));
    for (int i = 0; i < pattern_count; ++i) HALOGEN_TRY(gather_pattern(out, i));
    return HALOGEN_OK;
}

halogen_status halogen_record(const halogen_context *context, const char *folder)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    halogen_name_call(__func__, "");
    const halogen_grid_layout *layout = halogen_layout_of(context);
    if (!layout && !halogen_topology_of(context)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "only a context that a builder made has a mesh to record");
    }
    recorder out = {context, folder, .status = HALOGEN_OK};
    if (layout && context->rank == 0) out.status = begin_files(&out);
    if (layout && out.mesh.file) halogen_write_grid(layout, out.mesh.file);
    const halogen_status gathered = layout ? HALOGEN_OK : gather(&out);
    halogen_pairs_free(&out.part);
    if (gathered != HALOGEN_OK) return end_files(&out, gathered);
    return halogen_agree(context->comm, end_files(&out, out.status), NULL, NULL);
}
