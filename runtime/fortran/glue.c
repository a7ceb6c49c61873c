/* What the Fortran module cannot do itself: turn communicators into C's, and judge its arrays. */
#include "core/core.h"

#include "halogen_builder.h"

/* As `halogen_array` in halogen.f90. */
typedef struct facts {
    void *address;
    int64_t size; /* negative for an assumed-size array */
    int type;     /* a `halogen_type`, or -1 for no array */
    bool is_contiguous;
} facts;

halogen_status halogen_fortran_context_create(const halogen_mesh *mesh, int comm,
                                              const halogen_options *options,
                                              halogen_context **context)
{
    HALOGEN_TRY(halogen_check_mpi_is_running());
    return halogen_context_create(mesh, MPI_Comm_f2c((MPI_Fint)comm), options, context);
}

halogen_status halogen_fortran_builder_finish(halogen_builder *builder, int comm,
                                              const halogen_options *options,
                                              halogen_context **context)
{
    const bool is_running = halogen_check_mpi_is_running() == HALOGEN_OK;
    return halogen_builder_finish(
        builder, is_running ? MPI_Comm_f2c((MPI_Fint)comm) : MPI_COMM_NULL, options, context);
}

/* Only a caller in C leaves it to the callee to make an array contiguous. */
void *halogen_fortran_apply(void *(*callee)(void *), void *descriptor)
{
    return callee(descriptor);
}

static halogen_type declared_type(const halogen_layout *layout)
{
    if (!layout->is_complex) return layout->type;
    return layout->type == HALOGEN_FLOAT64 ? HALOGEN_COMPLEX128 : HALOGEN_COMPLEX64;
}

static halogen_status check_array(const halogen_exchange *exchange, int field, int local,
                                  facts array)
{
    static const char *const kinds[] = {
        [HALOGEN_FLOAT64] = "real(8)",     [HALOGEN_FLOAT32] = "real(4)",
        [HALOGEN_INT64] = "integer(8)",    [HALOGEN_INT32] = "integer(4)",
        [HALOGEN_INT16] = "integer(2)",    [HALOGEN_INT8] = "integer(1)",
        [HALOGEN_LOGICAL] = "logical",     [HALOGEN_COMPLEX128] = "complex(8)",
        [HALOGEN_COMPLEX64] = "complex(4)"};
    const halogen_context *context = exchange->context;
    const halogen_layout *layout = &exchange->layouts[field];
    const size_t needed = exchange->array_needs[field * context->local_count + local] /
                          (halogen_value_bytes(layout) << layout->is_complex);
    const char *name = exchange->plan->name;
    const int domain = context->local_domains[local];
    if (array.type < 0) return HALOGEN_OK;
    if (array.type != (int)declared_type(layout)) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "exchange %s: the array of field %s for domain %d is %s, but must be %s", name,
            layout->field, domain, kinds[array.type], kinds[declared_type(layout)]);
    }
    if (array.size < 0 || !array.is_contiguous) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s: the array of field %s for domain %d %s", name,
                            layout->field, domain,
                            array.size < 0 ? "has an assumed size: pass a section with its bounds"
                                           : "is not contiguous");
    }
    if ((size_t)array.size >= needed) return HALOGEN_OK;
    return HALOGEN_FAIL(
        HALOGEN_ERROR_ARGUMENT,
        "exchange %s: the array of field %s for domain %d is too small: it has %lld "
        "values, and the exchange reaches %zu",
        name, layout->field, domain, (long long)array.size, needed);
}

/* Leaves a missing array, or an exchange of another name, for start to report. */
halogen_status halogen_fortran_check(const halogen_exchange *exchange, int field, int count,
                                     const facts *arrays)
{
    if (!exchange || field >= exchange->plan->field_count) return HALOGEN_OK;
    const int domains = exchange->context->local_count;
    if (count != domains && domains > 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s: field %s is given %d array%s, but this rank holds %d "
                            "domain%s: pass a list with a halogen_array for each",
                            exchange->plan->name, exchange->layouts[field].field, count,
                            count == 1 ? "" : "s", domains, domains == 1 ? "" : "s");
    }
    for (int i = 0; i < domains; ++i) HALOGEN_TRY(check_array(exchange, field, i, arrays[i]));
    return HALOGEN_OK;
}
