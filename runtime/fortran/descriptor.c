/* Reads Fortran's C descriptors.
 *
 * Each Fortran compiler has its own ISO_Fortran_binding.h. A C compiler from another family lacks
 * it, or silently finds the wrong one. But the standard fixes the first three members, and that the
 * axes come last, so the module shows some known arrays once, and we look where the rest is. */
#include "fortran/fortran.h"

#include <pthread.h>
#include <string.h>

struct halogen_descriptor_head {
    void *address;
    size_t value_bytes;
    int version;
};

#define AFTER_HEAD (offsetof(struct halogen_descriptor_head, version) + sizeof(int))
#define LONGEST_SEARCH 256
#define SAMPLE_COUNT (HALOGEN_ARRAY_LIST + 1)

/* Places count bytes from a descriptor's start. */
typedef struct descriptor_layout {
    size_t rank_at, type_at, extent_at, stride_at, axis_bytes;
    size_t value_bytes[SAMPLE_COUNT];
    unsigned char type_codes[SAMPLE_COUNT];
} descriptor_layout;

static descriptor_layout learned;
static atomic_bool has_learned;

static unsigned char byte_at(halogen_descriptor *descriptor, size_t place)
{
    return ((const unsigned char *)descriptor)[place];
}

static ptrdiff_t index_at(halogen_descriptor *descriptor, size_t place)
{
    ptrdiff_t index = 0;
    memcpy(&index, (const char *)descriptor + place, sizeof index);
    return index;
}

/* Or 0. */
static size_t place_of(halogen_descriptor *descriptor, ptrdiff_t index)
{
    const size_t first = halogen_round_up(AFTER_HEAD, sizeof index);
    for (size_t place = first; place < LONGEST_SEARCH; place += sizeof index) {
        if (index_at(descriptor, place) == index) return place;
    }
    return 0;
}

/* With their sizes, this byte tells all the samples apart. */
static bool is_type_code(halogen_descriptor *const *samples, size_t place)
{
    for (int i = 0; i < SAMPLE_COUNT; ++i) {
        for (int other = 0; other < i; ++other) {
            if (samples[i]->value_bytes == samples[other]->value_bytes &&
                byte_at(samples[i], place) == byte_at(samples[other], place))
                return false;
        }
    }
    return true;
}

/* `section` is every seventh of int8(413, 161). The others have rank 3, and the order of types. */
void halogen_fortran_learn(halogen_descriptor *section, halogen_descriptor *float64,
                           halogen_descriptor *float32, halogen_descriptor *int64,
                           halogen_descriptor *int32, halogen_descriptor *int16,
                           halogen_descriptor *int8, halogen_descriptor *logical,
                           halogen_descriptor *complex128, halogen_descriptor *complex64,
                           halogen_descriptor *list)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    halogen_descriptor *const samples[SAMPLE_COUNT] = {
        float64, float32, int64, int32, int16, int8, logical, complex128, complex64, list};
    descriptor_layout found = {.extent_at = place_of(section, 413 / 7)};
    const size_t second_extent_at = place_of(section, 161 / 7);
    const size_t second_stride_at = place_of(section, (ptrdiff_t)413 * 7);
    if (!found.extent_at || !second_extent_at || !second_stride_at) return;
    found.axis_bytes = second_extent_at - found.extent_at;
    found.stride_at = second_stride_at - found.axis_bytes;
    for (size_t place = AFTER_HEAD; place < found.extent_at; ++place) {
        bool is_rank = !found.rank_at && byte_at(section, place) == 2;
        for (int i = 0; is_rank && i < SAMPLE_COUNT; ++i) is_rank = byte_at(samples[i], place) == 3;
        if (is_rank) found.rank_at = place;
        if (!found.type_at && byte_at(section, place) == byte_at(int8, place) &&
            is_type_code(samples, place))
            found.type_at = place;
    }
    if (!found.rank_at || !found.type_at) return;
    for (int i = 0; i < SAMPLE_COUNT; ++i) {
        found.value_bytes[i] = samples[i]->value_bytes;
        found.type_codes[i] = byte_at(samples[i], found.type_at);
    }
    pthread_mutex_lock(&lock);
    if (!has_learned) learned = found;
    has_learned = true;
    pthread_mutex_unlock(&lock);
}

bool halogen_fortran_has_learned(void)
{
    return atomic_load_explicit(&has_learned, memory_order_acquire);
}

halogen_status halogen_check_descriptors(void)
{
    if (halogen_fortran_has_learned()) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "halogen can't read Fortran's arrays: either no context or group was made "
                        "from Fortran, or this compiler does not pass standard C descriptors");
}

void halogen_fortran_describe(halogen_descriptor *descriptor, halogen_array *array)
{
    array->address = descriptor->address;
    array->size = 1;
    array->type = HALOGEN_OTHER_TYPE;
    array->is_contiguous = true;
    array->rank = 0;
    array->value_bytes = (int)descriptor->value_bytes;
    if (!halogen_fortran_has_learned()) return;
    const unsigned char code = byte_at(descriptor, learned.type_at);
    array->type = 0;
    while (array->type < SAMPLE_COUNT &&
           (learned.type_codes[array->type] != code ||
            learned.value_bytes[array->type] != descriptor->value_bytes))
        ++array->type;
    array->rank = byte_at(descriptor, learned.rank_at);
    for (int axis = 0; axis < array->rank; ++axis) {
        const size_t further = (size_t)axis * learned.axis_bytes;
        const int64_t extent = index_at(descriptor, learned.extent_at + further);
        array->extents[axis] = extent;
        array->byte_strides[axis] = index_at(descriptor, learned.stride_at + further);
        if (extent > 1 && array->byte_strides[axis] != array->size * array->value_bytes)
            array->is_contiguous = false;
        array->size *= extent;
    }
    if (array->size == 0) array->is_contiguous = true;
}

halogen_status halogen_read_text(halogen_descriptor *descriptor, const char *name,
                                 halogen_text *found)
{
    halogen_array given;
    halogen_fortran_describe(descriptor, &given);
    if (given.type != HALOGEN_OTHER_TYPE || given.rank)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`%s` must be one character string", name);
    const char *letters = descriptor->address;
    size_t length = descriptor->value_bytes;
    while (length && letters[length - 1] == ' ') --length;
    if (length >= sizeof found->text) length = sizeof found->text - 1;
    if (length) memcpy(found->text, letters, length);
    found->text[length] = 0;
    return HALOGEN_OK;
}
