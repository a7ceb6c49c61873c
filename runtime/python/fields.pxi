# From the arguments of an update to the runtime's fields.

# DLPack's numbers.
cdef enum:
    READ_ONLY = 1
    COPIED = 2
HOST_MEMORIES = {1, 3, 11}
BACKEND_OF_MEMORY = {2: "cuda", 13: "cuda", 10: "hip"}

OPS = {"copy": 0, "add": 1, "mul": 2, "min": 3, "max": 4}
PLACES = {"fastest": 1, "slowest": HALOGEN_POINTS_SLOWEST}
SIDES = {"west": 1, "east": 2, "south": 4, "north": 8, "bottom": 16, "top": 32}
WIRES = {None: False, "float32": True}

FLAGS = {False: False, True: True}

ORDER_ADVICE = ("these shapes start at the smallest stride, so C order is reversed, and "
                "axes count from 1. `points` says where the points are")
THIN_ADVICE = ("must have no gaps within or between its points, and no number as `points`: on this "
               "location a domain has one point or a rank has none, so their strides tell nothing")


cdef object pick(dict choices, object name, str option):
    try:
        return choices[name]
    except (KeyError, TypeError):
        return choice(choices, name, option)


cdef int count_of(object value, str option) except -1:
    """To the runtime, 0 means the default."""
    if value is None:
        return 0
    if not hasattr(value, "__index__") or not 0 < value < 2**31:
        raise ArgumentError(f"`{option}` is {value!r}, but must be a whole number from 1")
    return value


cdef int sides_of(object value) except -1:
    cdef int sides = 0
    if value is None:
        return 0
    for side in value if isinstance(value, (list, tuple, set)) and value else [value]:
        sides |= <int>pick(SIDES, side, "sides")
    return sides


@cython.final
cdef class Fields:
    """The fields of one round, and the loans that keep their arrays alive and in place."""

    cdef Context context
    cdef halogen_field_list listed
    cdef Py_buffer *buffers
    cdef Py_ssize_t buffer_count, buffer_room
    cdef list capsules
    cdef set addresses  # of the argument in hand, and of its partner
    cdef halogen_array *items  # of the argument in hand
    cdef int host_count
    cdef object stream  # as the call gave it, until a device array makes it a handle
    cdef bint is_on_device

    def __cinit__(self, Context context):
        self.context = context
        self.capsules = []
        self.addresses = set()
        self.items = <halogen_array *>PyMem_Realloc(
            NULL, len(context.local_domains) * sizeof(halogen_array))
        if not self.items:
            raise MemoryError

    def __dealloc__(self):
        halogen_free_field_list(&self.listed)
        PyMem_Free(self.buffers)
        PyMem_Free(self.items)

    cdef int release(self) except -1:
        while self.buffer_count:
            self.buffer_count -= 1
            PyBuffer_Release(&self.buffers[self.buffer_count])
        if self.capsules:
            self.capsules = []
        self.listed.count = self.host_count = 0
        self.is_on_device = False
        self.stream = None
        return 0

    # These three return why no update can take the array, or None.

    cdef str borrow_buffer(self, array, halogen_array *item, bool *is_opaque):
        cdef void *grown
        if self.buffer_count == self.buffer_room:
            grown = PyMem_Realloc(self.buffers, (2 * self.buffer_room + 8) * sizeof(Py_buffer))
            if not grown:
                raise MemoryError
            self.buffers, self.buffer_room = <Py_buffer *>grown, 2 * self.buffer_room + 8
        cdef Py_buffer *view = &self.buffers[self.buffer_count]
        PyObject_GetBuffer(array, view, PyBUF_RECORDS_RO)
        self.buffer_count += 1
        self.host_count += 1
        if view.readonly:
            return "is read-only"
        return decoded(halogen_view_buffer(
            view.buf, view.format, <int>view.itemsize, view.ndim, <ptrdiff_t *>view.shape,
            <ptrdiff_t *>view.strides, item, is_opaque))

    cdef str note_device(self, array, int memory, int number):
        cdef int current = -1
        backend = BACKEND_OF_MEMORY.get(memory)
        if backend is None:
            return f"is on a kind of device that halogen lacks: DLPack's type {memory}"
        if backend != self.context.backend:
            return f"is on a device, which needs a context that was built with backend={backend!r}"
        failure = decoded(halogen_current_device(&current))
        if failure is not None:
            return f"is on a device, but none is current: {failure}"
        if number != current:
            return f"is on device {number}, but the current device is {current}"
        if self.context.device not in (-1, number):
            return f"is on device {number}, but this context has used device {self.context.device}"
        self.context.device = number
        if not self.is_on_device:
            self.stream = stream_handle(self.stream, array)
        self.is_on_device = True
        return None

    cdef str borrow_tensor(self, array, halogen_array *item, bool *is_opaque):
        cdef halogen_versioned_tensor *versioned
        cdef halogen_tensor *tensor
        stream = None
        fault = prepare_for_writing(array)
        if fault is not None:
            return fault
        memory, number = array.__dlpack_device__()
        if memory in HOST_MEMORIES:
            self.host_count += 1
        else:
            fault = self.note_device(array, memory, number)
            if fault is not None:
                return fault
            # DLPack calls CUDA's default stream 1.
            stream = self.stream or int(self.context.backend == "cuda")
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:
            capsule = array.__dlpack__(stream=stream)
        # A capsule that keeps its name frees the tensor when it goes.
        self.capsules.append(capsule)
        if PyCapsule_IsValid(capsule, "dltensor_versioned"):
            versioned = <halogen_versioned_tensor *>PyCapsule_GetPointer(capsule, "dltensor_versioned")
            if versioned.major != 1:
                return f"uses DLPack {versioned.major}, and halogen knows only 1"
            if versioned.flags & (READ_ONLY | COPIED):
                return "is read-only" if versioned.flags & READ_ONLY else "gives only a copy of itself"
            tensor = &versioned.tensor
        else:
            tensor = <halogen_tensor *>PyCapsule_GetPointer(capsule, "dltensor")
        return decoded(halogen_view_tensor(tensor, item, is_opaque))

    cdef str borrow(self, array, halogen_array *item, bool *is_opaque):
        try:
            if PyObject_CheckBuffer(array):
                try:
                    return self.borrow_buffer(array, item, is_opaque)
                except (BufferError, TypeError):  # as from CuPy, for memory on a device
                    if not hasattr(array, "__dlpack__"):
                        raise
            if hasattr(array, "__dlpack__"):
                return self.borrow_tensor(array, item, is_opaque)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            return f"does not lend its memory: {error}"
        return f"is a {type(array).__name__}, which has neither the buffer protocol nor DLPack"

    cdef int add_argument(self, halogen_argument *given, int axis, argument, fill) except -1:
        cdef halogen_context *context = self.context.c
        cdef int domains = halogen_local_count(context)
        cdef int local
        cdef bool is_opaque = False
        cdef bint is_list = isinstance(argument, (list, tuple))
        cdef bint only_moves = not (given.options.op or given.options.vector or given.options.adjoint)
        check(halogen_check_array_count(
            context, given, len(argument) if is_list else 1, "a list with an array for each"))
        for local in range(domains):
            fault = self.borrow(argument[local] if is_list else argument, &self.items[local], &is_opaque)
            if fault is None and is_opaque and (not only_moves or fill):
                fault = ("is unsigned, boolean or a float of 16 bits, so it takes only plain copies, "
                         "and no fill but 0")
            if fault is None and self.is_on_device and self.host_count:
                fault = "is not where the others are: a round takes host arrays or device arrays"
            if fault is None and self.items[local].size:
                address = <uintptr_t>self.items[local].address
                if address in self.addresses:
                    fault = "is also given for another domain, or as the other of a pair"
                self.addresses.add(address)
            if fault is not None:
                why = fault.encode("utf-8", "replace")
                check(halogen_refuse_argument(context, given, local, why))

        cdef halogen_array number
        cdef int64_t whole
        cdef double real
        cdef float rounded
        number.rank = 0
        given.fill = NULL if fill is None else &number
        try:
            if fill is None:
                pass
            elif self.items.type == HALOGEN_FLOAT32:
                rounded = fill
                number.address, number.type, number.value_bytes = &rounded, HALOGEN_FLOAT32, 4
            elif self.items.type != HALOGEN_FLOAT64 and hasattr(fill, "__index__"):
                whole = fill
                number.address, number.type, number.value_bytes = &whole, HALOGEN_INT64, 8
            else:
                real = fill
                number.address, number.type, number.value_bytes = &real, HALOGEN_FLOAT64, 8
        except (OverflowError, TypeError):
            raise ArgumentError(f"`fill` is {fill!r}, but must be a real number that fits") from None
        cdef int first = self.listed.count
        cdef halogen_status status = halogen_add_views(&self.listed, context, given, axis, self.items)
        if status != HALOGEN_OK:
            message = decoded(halogen_last_error())
            if " the shape " in message:
                message += f"\n  help: {ORDER_ADVICE}"
            elif self.is_thin(given):
                message += f"\n  help: it {THIN_ADVICE}"
            raise error_of(status, message)
        cdef halogen_field *field = &self.listed.fields[first]
        if first < self.listed.count and (
                axis != HALOGEN_NO_AXIS or field.point_stride or field.value_stride):
            if self.is_thin(given):
                why = THIN_ADVICE.encode()
                check(halogen_refuse_argument(context, given, -1, why))
        return 0

    cdef bint is_thin(self, halogen_argument *given) except -1:
        cdef halogen_points points
        check(halogen_update_points(self.context.c, given.pattern.text, -1, &points))
        return decoded(points.location) in self.context.thin_locations

    cdef int add(self, pattern, tuple arrays, dict options) except -1:
        cdef halogen_argument given
        cdef int axis = HALOGEN_NO_AXIS
        cdef int first = self.listed.count
        fill = partner = partner_pattern = None
        memset(&given, 0, sizeof(given))
        given.pattern = read_name(pattern)
        for name, value in options.items():
            if name == "vector":
                given.options.vector = pick(FLAGS, value, name)
            elif name == "op":
                given.options.op = <halogen_op><int>pick(OPS, value, name)
            elif name == "points":
                if hasattr(value, "__index__") and -2**31 < value < 2**31:
                    axis = value
                elif value is not None:
                    given.place = pick(PLACES, value, name)
            elif name == "fill":
                fill = value
            elif name == "reverse":
                given.options.reverse = pick(FLAGS, value, name)
            elif name == "adjoint":
                given.options.adjoint = pick(FLAGS, value, name)
            elif name == "depth":
                given.options.depth = count_of(value, name)
            elif name == "sides":
                given.options.sides = sides_of(value)
            elif name == "wire":
                given.options.wire_float32 = pick(WIRES, value, name)
            elif name == "nproma":
                given.options.nproma = count_of(value, name)
            elif name == "partner":
                partner = value
            elif name == "partner_pattern":
                partner_pattern = value
            else:
                raise ArgumentError(f"an update has no option `{name}`")
        if partner is None and partner_pattern is not None:
            raise ArgumentError("`partner_pattern` needs a `partner`")
        if partner is not None and len(arrays) != 1:
            raise ArgumentError("a call with a `partner` takes one array besides it")

        for argument in arrays:
            given.number += 1
            self.addresses.clear()
            self.add_argument(&given, axis, argument, fill)
        if partner is None:
            return 0
        cdef int second = self.listed.count
        given.number = 0
        if partner_pattern is not None:
            given.pattern = read_name(partner_pattern)
        self.add_argument(&given, axis, partner, fill)
        return check(halogen_pair_fields(&self.listed, self.context.c, &given, first, second))
