# A round on the same NumPy arrays as an earlier one takes up that one's fields. Working them out
# again would cost as much as a small exchange.

from numpy import ndarray

cdef extern from "numpy/ndarraytypes.h":
    ctypedef struct PyArrayObject:
        pass
    void *PyArray_DATA(PyArrayObject *)
    void *PyArray_DESCR(PyArrayObject *)
    int PyArray_FLAGS(PyArrayObject *)
    int PyArray_NDIM(PyArrayObject *)
    Py_ssize_t *PyArray_DIMS(PyArrayObject *)
    Py_ssize_t *PyArray_STRIDES(PyArrayObject *)

cdef enum:
    SLOT_BITS = 8

cdef object NUMPY_ARRAY = ndarray


@cython.final
cdef class Repeat:
    cdef bytes key
    cdef list constants  # kept, so that no other objects get their addresses
    cdef halogen_field_list listed

    def __dealloc__(self):
        halogen_free_field_list(&self.listed)


@cython.final
cdef class Repeats:
    """A round's key has all that its fields follow from: what NumPy says of each array, and the
    address of each name, option and type. Those can't change, or the round has no key."""

    cdef list slots
    cdef uintptr_t *words
    cdef Py_ssize_t count, room
    cdef uint64_t hashed
    cdef bint has_key
    cdef list objects  # keeps those of the round in hand alive, in its first `held` places
    cdef Py_ssize_t held

    def __cinit__(self):
        self.slots = [None] * (1 << SLOT_BITS)
        self.objects = []
        self.has_key = True

    def __dealloc__(self):
        PyMem_Free(self.words)

    cdef int release(self) except -1:
        self.count = self.hashed = 0
        self.has_key = True
        for place in range(self.held):
            self.objects[place] = None
        self.held = 0
        return 0

    cdef inline int hold(self, value) except -1:
        if self.held == len(self.objects):
            self.objects.append(None)
        self.objects[self.held] = value
        self.held += 1
        return 0

    cdef inline int note(self, uintptr_t word) except -1:
        cdef void *grown
        if self.count == self.room:
            grown = PyMem_Realloc(self.words, (2 * self.room + 32) * sizeof(word))
            if not grown:
                raise MemoryError
            self.words, self.room = <uintptr_t *>grown, 2 * self.room + 32
        self.words[self.count] = word
        self.count += 1
        self.hashed = (self.hashed + word) * <uint64_t>0x9E3779B97F4A7C15U
        return 0

    cdef int note_value(self, value) except -1:
        """Each kind starts with a number of its own, so no two calls have the same key."""
        cdef PyArrayObject *array = <PyArrayObject *>value
        cdef int axis
        kind = type(value)
        if kind is NUMPY_ARRAY:
            self.hold(value)
            self.note(0)
            self.note(<uintptr_t>PyArray_DATA(array))
            self.note(<uintptr_t>PyArray_DESCR(array))
            self.note(<uintptr_t>PyArray_FLAGS(array))
            self.note(PyArray_NDIM(array))
            for axis in range(PyArray_NDIM(array)):
                self.note(PyArray_DIMS(array)[axis])
                self.note(PyArray_STRIDES(array)[axis])
        elif kind is list or kind is tuple:
            self.note(1)
            self.note(len(value))
            for item in value:
                if type(item) is list or type(item) is tuple:
                    self.has_key = False
                else:
                    self.note_value(item)
        elif kind is str or kind is int or kind is float or value is None or PyBool_Check(value):
            self.hold(value)
            self.note(<uintptr_t><void *>value)
        else:
            self.has_key = False
        return 0

    cdef int note_call(self, pattern, tuple arrays, dict options) except -1:
        self.note(len(arrays))
        self.note(len(options))
        self.note_value(pattern)
        for argument in arrays:
            self.note_value(argument)
        for name, value in options.items():
            self.note_value(name)
            self.note_value(value)
            # The values in such an array are no part of the key.
            if type(value) is NUMPY_ARRAY and name != "partner":
                self.has_key = False
        return 0

    cdef halogen_field_list *find(self):
        cdef Repeat known = self.slots[self.hashed >> (64 - SLOT_BITS)]
        cdef Py_ssize_t size = self.count * sizeof(uintptr_t)
        if known is None or not self.has_key or len(known.key) != size:
            return NULL
        return NULL if memcmp(<char *>known.key, self.words, size) else &known.listed

    cdef halogen_field_list *keep(self, halogen_field_list *listed) except NULL:
        """Takes the list's memory, and leaves it that of the one which makes room."""
        if not self.has_key:
            return listed
        cdef Repeat kept = Repeat()
        kept.key = (<char *>self.words)[: self.count * sizeof(uintptr_t)]
        kept.constants = [one.dtype if type(one) is NUMPY_ARRAY else one for one in self.objects]
        cdef Repeat old = self.slots[self.hashed >> (64 - SLOT_BITS)] or Repeat()
        self.slots[self.hashed >> (64 - SLOT_BITS)] = kept
        kept.listed, listed[0], old.listed = listed[0], old.listed, kept.listed
        return &kept.listed
