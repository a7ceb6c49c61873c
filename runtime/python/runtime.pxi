# What binding.pyx uses of the runtime. The headers say what each is.

cdef extern from "mpi.h" nogil:
    ctypedef struct MPI_Comm:
        pass
    int MPI_Initialized(int *)

cdef extern from "halogen_builder.h" nogil:
    ctypedef bint bool
    ctypedef enum halogen_status:
        HALOGEN_OK, HALOGEN_ERROR_STATE
    ctypedef enum halogen_transport:
        pass
    ctypedef struct halogen_mesh:
        pass
    ctypedef struct halogen_context:
        pass
    ctypedef struct halogen_builder:
        pass
    ctypedef struct halogen_options:
        const int *domain_rank
        halogen_transport transport
        bool timers, tune
    ctypedef struct halogen_grid:  # with every member, since Cython leaves any other unset
        int size[3]
        int halo[3]
        bool periodic[3]
        int fold, west, east, south, north, bottom, top
        int block_size[3]
        bool nonsymmetric, without_corners

    const char *halogen_last_error()
    halogen_status halogen_context_create(
        const halogen_mesh *, MPI_Comm, const halogen_options *, halogen_context **)
    halogen_status halogen_context_destroy(halogen_context *)
    int halogen_local_count(const halogen_context *)
    int halogen_local_domain(const halogen_context *, int)

    halogen_status halogen_builder_create(const halogen_mesh *, int, halogen_builder **)
    halogen_status halogen_builder_grid(halogen_builder *, const halogen_grid *)
    halogen_status halogen_builder_block(halogen_builder *, const int *, const int *)
    halogen_status halogen_builder_points(halogen_builder *, int, const char *, int)
    halogen_status halogen_builder_send(halogen_builder *, const char *, int, int, int, const int *)
    halogen_status halogen_builder_send_swapped(
        halogen_builder *, const char *, int, int, int, const int *)
    halogen_status halogen_builder_receive(
        halogen_builder *, const char *, int, int, int, const int *, const int *)
    halogen_status halogen_builder_receive_swapped(
        halogen_builder *, const char *, int, int, int, const int *, const int *)
    halogen_status halogen_builder_ids(
        halogen_builder *, const char *, int, const int64_t *, const int *, const int *)
    halogen_status halogen_builder_finish(
        halogen_builder *, MPI_Comm, const halogen_options *, halogen_context **)
    void halogen_builder_destroy(halogen_builder *)
    halogen_status halogen_record(const halogen_context *, const char *)

cdef extern from "update/update.h" nogil:
    enum:
        HALOGEN_FLOAT64, HALOGEN_FLOAT32, HALOGEN_INT64, HALOGEN_REFUSED
    ctypedef enum halogen_op:
        pass
    ctypedef struct halogen_group:
        pass
    ctypedef struct halogen_field:
        halogen_op op
        bool vector, reverse, wire_float32, adjoint
        ptrdiff_t nproma, point_stride, value_stride
        int depth, sides
    ctypedef struct halogen_points:
        const char *location
    ctypedef struct halogen_stats:
        uint64_t rounds, bytes_sent, bytes_received
        double pack_seconds, local_seconds, wait_seconds, unpack_seconds
        int peer_count
        bool uses_tables

    void halogen_set_error(const char *, ...)
    halogen_status halogen_update_points(const halogen_context *, const char *, int, halogen_points *)
    halogen_status halogen_group_create(halogen_context *, halogen_group **)
    halogen_status halogen_group_start(halogen_group *, const halogen_field *, int)
    halogen_status halogen_group_start_device(halogen_group *, void *, const halogen_field *, int)
    halogen_status halogen_group_destroy(halogen_group *)
    halogen_status halogen_group_test(halogen_group *, bool *)
    halogen_status halogen_group_wait(halogen_group *)
    halogen_status halogen_group_get_stats(halogen_group *, halogen_stats *)
    bool is_in_flight "halogen_group_is_in_flight"(const halogen_group *)

cdef extern from "python/python.h" nogil:
    enum:
        HALOGEN_MAX_RANK, HALOGEN_POINTS_SLOWEST, HALOGEN_NO_AXIS
    ctypedef struct halogen_text:
        char text[128]
    ctypedef struct halogen_array:
        void *address
        int64_t size
        int type, rank, value_bytes
        int64_t extents[HALOGEN_MAX_RANK]
    ctypedef struct halogen_field_list:
        int count
        halogen_field *fields
    ctypedef struct halogen_argument:
        int number, place
        halogen_text pattern
        halogen_field options
        const halogen_array *fill
    ctypedef struct halogen_tensor:
        pass
    ctypedef struct halogen_versioned_tensor:
        uint32_t major
        uint64_t flags
        halogen_tensor tensor

    int halogen_point_extents(const halogen_points *, ptrdiff_t *)
    const char *halogen_view_buffer(
        void *, const char *, int, int, const ptrdiff_t *, const ptrdiff_t *, halogen_array *, bool *)
    const char *halogen_view_tensor(const halogen_tensor *, halogen_array *, bool *)
    halogen_status halogen_add_views(
        halogen_field_list *, const halogen_context *, halogen_argument *, int, halogen_array *)
    halogen_status halogen_refuse_argument(
        const halogen_context *, const halogen_argument *, int, const char *)
    halogen_status halogen_check_array_count(
        const halogen_context *, const halogen_argument *, int, const char *)
    halogen_status halogen_pair_fields(
        halogen_field_list *, const halogen_context *, const halogen_argument *, int, int)
    const halogen_field *halogen_listed_fields(halogen_field_list *, const halogen_context *)
    void halogen_free_field_list(halogen_field_list *)

    const uintptr_t HALOGEN_WORLD_HANDLE
    MPI_Comm comm_of "HALOGEN_COMM_OF"(uintptr_t)
    const halogen_mesh *halogen_python_mesh()
    const char *halogen_current_device(int *)
