# cython: language_level=3, binding=False, auto_pickle=False, emit_code_comments=False
"""The compiled half of the Python interface: it borrows arrays, and calls C without the GIL.

generator/binding/ has the half that users see, and checks what is not given at every update.
"""

cimport cython
from cpython.bool cimport PyBool_Check
from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer
)
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from cpython.ref cimport Py_DECREF, Py_INCREF
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcmp, memcpy, memset, strlen

from halogen_hpc.binding.errors import ArgumentError, StateError, error_of
from halogen_hpc.binding.libraries import prepare_for_writing, stream_handle
from halogen_hpc.binding.meshes import choice

include "runtime.pxi"


cdef str decoded(const char *text):
    return text[: strlen(text)].decode("utf-8", "replace") if text else None


cdef int check(halogen_status status) except -1:
    if status != HALOGEN_OK:
        raise error_of(status, decoded(halogen_last_error()))
    return 0


cdef halogen_text read_name(object name) except *:
    cdef halogen_text text
    cdef Py_ssize_t length = 0
    if not isinstance(name, str):
        raise ArgumentError(f"expected a pattern's or location's name, not a {type(name).__name__}")
    cdef const char *letters = PyUnicode_AsUTF8AndSize(name, &length)
    if <size_t>length >= sizeof(text.text) or strlen(letters) != <size_t>length:
        raise ArgumentError(f"nothing has the name {name!r}")
    memcpy(text.text, letters, length + 1)
    return text


include "builder.pxi"
include "fields.pxi"
include "repeats.pxi"


def world_handle():
    return HALOGEN_WORLD_HANDLE


def sees_mpi():
    """Whether this module's MPI is one that has been initialised."""
    cdef int answer = 0
    MPI_Initialized(&answer)
    return answer != 0


@cython.final
cdef class Context:
    """Destroying is collective, so a context that is never closed is never freed."""

    cdef halogen_context *c
    cdef object backend
    cdef int device  # that of the first device arrays, or -1
    cdef int rounds  # in flight
    cdef bint is_in_call  # on a thread that has released the GIL
    cdef readonly tuple local_domains
    cdef public set thin_locations

    def __cinit__(self, uintptr_t handle, Builder builder, backend, domain_rank,
                  int transport, bint timers, bint tune):
        cdef halogen_options options
        cdef halogen_status status
        cdef halogen_builder *given = NULL
        memset(&options, 0, sizeof(options))
        options.domain_rank = <int *>address_of(domain_rank)
        options.transport = <halogen_transport>transport
        options.timers = timers
        options.tune = tune
        if builder is not None:
            given, builder.c = builder.c, NULL
        with nogil:
            if given:
                status = halogen_builder_finish(given, comm_of(handle), &options, &self.c)
            else:
                status = halogen_context_create(
                    halogen_python_mesh(), comm_of(handle), &options, &self.c)
        check(status)
        self.backend = backend
        self.device = -1
        self.local_domains = tuple(
            [halogen_local_domain(self.c, i) for i in range(halogen_local_count(self.c))])

    cdef halogen_context *opened(self) except NULL:
        if not self.c:
            raise StateError("the context is closed")
        if self.is_in_call:
            raise StateError("another thread is inside a call on this context")
        return self.c

    def close(self):
        cdef halogen_status status
        if not self.c:
            return
        cdef halogen_context *closed = self.opened()
        if self.rounds:
            raise StateError("a round is in flight: wait for it before closing the context")
        self.c = NULL
        with nogil:
            status = halogen_context_destroy(closed)
        if status == HALOGEN_ERROR_STATE:
            self.c = closed
        check(status)

    def shape(self, pattern, int local):
        cdef halogen_points points
        cdef ptrdiff_t extents[HALOGEN_MAX_RANK]
        check(halogen_update_points(self.opened(), read_name(pattern).text, local, &points))
        cdef int count = halogen_point_extents(&points, extents)
        return tuple([extents[axis] for axis in reversed(range(count))])

    def record(self, bytes folder):
        cdef halogen_status status
        cdef halogen_context *context = self.opened()
        cdef const char *path = folder
        self.is_in_call = True
        with nogil:
            status = halogen_record(context, path)
        self.is_in_call = False
        check(status)


@cython.final
cdef class Group:
    """While its round is in flight it holds a reference to itself, and so to the arrays."""

    cdef Context context
    cdef halogen_group *c
    cdef Fields fields
    cdef Repeats repeats
    cdef bint is_in_flight

    def __cinit__(self, Context context):
        self.context = context
        self.fields = Fields(context)
        self.repeats = Repeats()
        check(halogen_group_create(context.opened(), &self.c))

    cdef int check_usable(self) except -1:
        self.context.opened()
        if not self.c:
            raise StateError("the group is closed")
        return 0

    cdef int begin_round(self, stream) except -1:
        self.check_usable()
        if self.is_in_flight:
            raise StateError("the last round is still in flight: wait for it first")
        Py_INCREF(self)
        self.context.rounds += 1
        self.is_in_flight = self.context.is_in_call = True
        self.fields.stream = stream
        return 0

    cdef int end_round(self) except -1:
        if self.is_in_flight:
            self.is_in_flight = False
            self.context.rounds -= 1
            self.fields.release()
            self.repeats.release()
            Py_DECREF(self)
        return 0

    cdef int refuse_round(self, error) except -1:
        """Under HALOGEN_DEBUG, that start tells the other ranks."""
        message = str(error).encode("utf-8", "replace")
        halogen_set_error("%s", <const char *>message)
        with nogil:
            halogen_group_start(self.c, NULL, HALOGEN_REFUSED)
        self.context.is_in_call = False
        return self.end_round()

    cdef int launch(self, halogen_field_list *listed, bint waits) except -1:
        cdef halogen_status started, waited = HALOGEN_OK
        cdef const halogen_field *fields = halogen_listed_fields(listed, self.context.c)
        cdef int count = listed.count
        cdef bint is_on_device = self.fields.is_on_device
        cdef uintptr_t stream = self.fields.stream if is_on_device else 0
        with nogil:
            if is_on_device:
                started = halogen_group_start_device(self.c, <void *>stream, fields, count)
            else:
                started = halogen_group_start(self.c, fields, count)
            if started == HALOGEN_OK and waits:
                waited = halogen_group_wait(self.c)
        return self.end_call(waited if started == HALOGEN_OK else started, waits)

    cdef int end_call(self, halogen_status status, bint has_ended) except -1:
        """After a failure, peers may still use the arrays for as long as the round is open."""
        self.context.is_in_call = False
        error = error_of(status, decoded(halogen_last_error())) if status != HALOGEN_OK else None
        if has_ended if error is None else not is_in_flight(self.c):
            self.end_round()
        if error is not None:
            raise error
        return 0

    cdef halogen_field_list *list_fields(self, list calls) except NULL:
        for pattern, arrays, options in calls:
            self.fields.add(pattern, arrays, options)
        return self.repeats.keep(&self.fields.listed)

    def update(self, pattern, *arrays, stream=None, **options):
        """Exchanges the arrays in place. See `halogen_hpc.Context.update`."""
        self.begin_round(stream)
        try:
            self.repeats.note_call(pattern, arrays, options)
            listed = self.repeats.find() or self.list_fields([(pattern, arrays, options)])
        except BaseException as error:
            self.refuse_round(error)
            raise
        self.launch(listed, True)

    def start(self, list calls, stream):
        self.begin_round(stream)
        try:
            for pattern, arrays, options in calls:
                self.repeats.note_call(pattern, arrays, options)
            listed = self.repeats.find() or self.list_fields(calls)
        except BaseException as error:
            self.refuse_round(error)
            raise
        self.launch(listed, False)

    def test(self):
        cdef halogen_status status
        cdef bool done = False
        self.check_usable()
        self.context.is_in_call = True
        with nogil:
            status = halogen_group_test(self.c, &done)
        self.end_call(status, done)
        return done

    def wait(self):
        cdef halogen_status status
        self.check_usable()
        self.context.is_in_call = True
        with nogil:
            status = halogen_group_wait(self.c)
        self.end_call(status, True)

    def stats(self):
        cdef halogen_stats stats
        self.check_usable()
        check(halogen_group_get_stats(self.c, &stats))
        return stats

    def close(self):
        cdef halogen_status status
        if not self.c or not self.context.c:
            return
        self.check_usable()
        self.context.is_in_call = True
        with nogil:
            status = halogen_group_destroy(self.c)
        self.context.is_in_call = False
        check(status)
        self.c = NULL
