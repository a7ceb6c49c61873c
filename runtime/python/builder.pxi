# The runtime's builder, for generator/binding/meshes.py.

cdef void *address_of(array):
    """Of a NumPy array that has the right type and length, and that the caller keeps; or of None."""
    return NULL if array is None else <void *><uintptr_t>array.ctypes.data


cdef class Builder:
    """Each call keeps its failure for the context to raise."""

    cdef halogen_builder *c

    def __cinit__(self, int index_base):
        check(halogen_builder_create(halogen_python_mesh(), index_base, &self.c))

    def __dealloc__(self):
        halogen_builder_destroy(self.c)

    def grid(self, members):
        cdef halogen_grid grid = members
        halogen_builder_grid(self.c, &grid)

    def block(self, first, count):
        halogen_builder_block(self.c, <int *>address_of(first), <int *>address_of(count))

    def points(self, int domain, location, int count):
        halogen_builder_points(self.c, domain, read_name(location).text, count)

    def send(self, pattern, int source, int target, bint swap, htob):
        tell = halogen_builder_send_swapped if swap else halogen_builder_send
        tell(self.c, read_name(pattern).text, source, target, len(htob), <int *>address_of(htob))

    def receive(self, pattern, int source, int target, bint swap, btoh, sign):
        tell = halogen_builder_receive_swapped if swap else halogen_builder_receive
        tell(self.c, read_name(pattern).text, source, target, len(btoh),
             <int *>address_of(btoh), <int *>address_of(sign))

    def ids(self, pattern, int domain, ids, owned, orientation):
        halogen_builder_ids(self.c, read_name(pattern).text, domain, <int64_t *>address_of(ids),
                            <int *>address_of(owned), <int *>address_of(orientation))
