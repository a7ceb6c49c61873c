/* What an exchange means, computed one value at a time. Values are handled as their bits, and
 * a complex one as two parts that never mix. */
#include "halogen_reference.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PRINTED 3

/* One term of a destination. */
typedef struct term {
    ptrdiff_t destination;
    int domain;
    ptrdiff_t point;
    int field, sign;
} term;

void *reference_allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count + 1, bytes);
    if (memory) return memory;
    fprintf(stderr, "%s: error: out of memory\n", halogen_reference.name);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

void reference_require(halogen_status status)
{
    if (status == HALOGEN_OK) return;
    fprintf(stderr, "%s: error: %s\n", halogen_reference.name, halogen_last_error());
    exit(2);
}

int *reference_read_extents(int count, char **arguments)
{
    const char *const *names = halogen_reference.extent_names;
    int known = 0;
    while (names[known]) ++known;
    int *extents = reference_allocate((size_t)known, sizeof *extents);
    int understood = 0;
    for (int i = 0; i < known; ++i) {
        const size_t length = strlen(names[i]);
        extents[i] = 3 + i; /* all different, so that a swap shows */
        for (int k = 0; k < count; ++k) {
            if (strncmp(arguments[k], names[i], length) != 0) continue;
            if (arguments[k][length] != '=') continue;
            char *end = NULL;
            const long value = strtol(arguments[k] + length + 1, &end, 10);
            understood += *end == '\0' && value >= 1 && value <= INT_MAX;
            extents[i] = (int)value;
        }
    }
    if (understood == count) return extents;
    free(extents);
    return NULL;
}

void reference_print_usage(const char *program)
{
    fprintf(stderr, "usage: %s", program);
    for (const char *const *name = halogen_reference.extent_names; *name; ++name)
        fprintf(stderr, " [%s=N]", *name);
    fprintf(stderr, "\n");
}

/* ---- Links ---- */

typedef struct text_reader {
    const char *const *row;
    const char *letter;
} text_reader;

static size_t read_unsigned(text_reader *reader)
{
    size_t number = 0;
    for (size_t unit = 1;; unit *= 26) {
        if (!*reader->letter) reader->letter = *++reader->row;
        const char letter = *reader->letter++;
        if (letter < 'a') return number + unit * (size_t)(letter - 'A');
        number += unit * (size_t)(letter - 'a');
    }
}

static ptrdiff_t *decompress(const reference_links *links)
{
    text_reader reader = {links->text, links->text[0]};
    ptrdiff_t *numbers = reference_allocate(links->number_count, sizeof *numbers);
    for (size_t done = 0; done < links->number_count;) {
        for (size_t left = read_unsigned(&reader); left > 0; --left) {
            const size_t number = read_unsigned(&reader);
            numbers[done++] = number % 2 ? -1 - (ptrdiff_t)(number / 2) : (ptrdiff_t)(number / 2);
        }
        const size_t end = done + read_unsigned(&reader);
        const size_t distance = read_unsigned(&reader);
        for (; done < end; ++done) numbers[done] = numbers[done - distance];
    }
    return numbers;
}

/* A transfer, or in a group a member with its leader as the source. */
typedef struct listed_transfer {
    int from, to;
    ptrdiff_t htob, btoh;
    signed char sign;
    bool swap, starts_link;
} listed_transfer;

typedef struct transfer_list {
    listed_transfer *items;
    size_t count;
} transfer_list;

static transfer_list read_transfers(const reference_links *links)
{
    ptrdiff_t *numbers = decompress(links);
    transfer_list list = {reference_allocate(links->number_count / 2, sizeof *list.items), 0};
    for (const ptrdiff_t *next = numbers; next < numbers + links->number_count;) {
        listed_transfer one = {
            .from = (int)next[0], .to = (int)(next[0] + next[1]), .swap = next[2] != 0};
        const ptrdiff_t count = next[3];
        next += 4;
        for (ptrdiff_t k = 0; k < count; ++k, next += 2) {
            const bool negated = next[1] % 2 != 0;
            one.btoh += next[0];
            one.htob += (next[1] - negated) / 2;
            one.sign = negated ? -1 : 1;
            one.starts_link = k == 0;
            list.items[list.count++] = one;
        }
    }
    free(numbers);
    return list;
}

static int compare(ptrdiff_t left, ptrdiff_t right)
{
    return (left > right) - (left < right);
}

static int by_source(const void *left_item, const void *right_item)
{
    const listed_transfer *left = left_item;
    const listed_transfer *right = right_item;
    return left->from != right->from ? left->from - right->from : compare(left->htob, right->htob);
}

/* A total order, so that all ranks get the same lists. */
static int by_link(const void *left_item, const void *right_item)
{
    const listed_transfer *left = left_item;
    const listed_transfer *right = right_item;
    if (left->from != right->from) return left->from - right->from;
    if (left->to != right->to) return left->to - right->to;
    return left->btoh != right->btoh ? compare(left->btoh, right->btoh) : by_source(left, right);
}

/* From the leaders' transfers to those between all points of each group. */
static transfer_list join_groups(transfer_list led)
{
    qsort(led.items, led.count, sizeof *led.items, by_source);
    size_t count = 0;
    for (size_t i = 0, first = 0; i < led.count; ++i) {
        if (by_source(&led.items[first], &led.items[i]) != 0) first = i;
        count += 2 * (i - first + 1);
    }
    transfer_list all = {reference_allocate(count, sizeof *all.items), 0};
    for (size_t i = 0, first = 0; i < led.count; ++i) {
        if (by_source(&led.items[first], &led.items[i]) != 0) first = i;
        const listed_transfer one = led.items[i];
        const listed_transfer leader = {.to = one.from, .btoh = one.htob, .sign = 1};
        for (size_t k = first; k <= i; ++k) {
            const listed_transfer other = k < i ? led.items[k] : leader;
            const signed char sign = one.sign == other.sign ? 1 : -1;
            all.items[all.count++] =
                (listed_transfer){one.to, other.to, one.btoh, other.btoh, .sign = sign};
            all.items[all.count++] =
                (listed_transfer){other.to, one.to, other.btoh, one.btoh, .sign = sign};
        }
    }
    free(led.items);
    qsort(all.items, all.count, sizeof *all.items, by_link);
    for (size_t i = 0; i < all.count; ++i) {
        listed_transfer *one = &all.items[i];
        one->starts_link = i == 0 || one->from != one[-1].from || one->to != one[-1].to;
    }
    return all;
}

const reference_link *reference_list(reference_links *links)
{
    if (links->decoded) return links->decoded;
    transfer_list list = read_transfers(links);
    if (links->joins_groups) list = join_groups(list);
    size_t link_count = 0;
    for (size_t i = 0; i < list.count; ++i) link_count += list.items[i].starts_link;
    /* One allocation: the links, the one that ends them, and the three lists. */
    reference_link *decoded = reference_allocate(
        (link_count + 1) * sizeof *decoded + 3 * list.count * sizeof(ptrdiff_t), 1);
    ptrdiff_t *htob = (ptrdiff_t *)&decoded[link_count + 1];
    ptrdiff_t *btoh = htob + list.count;
    ptrdiff_t *sign = btoh + list.count;
    for (size_t i = 0, started = 0; i < list.count; ++i) {
        const listed_transfer one = list.items[i];
        if (one.starts_link)
            decoded[started++] =
                (reference_link){one.from, one.to, 0, &htob[i], &btoh[i], NULL, one.swap};
        reference_link *link = &decoded[started - 1];
        htob[i] = one.htob;
        btoh[i] = one.btoh;
        sign[i] = one.sign < 0 ? -1 : 1;
        if (one.sign < 0) link->sign = &sign[i] - link->count;
        ++link->count;
    }
    free(list.items);
    links->decoded = decoded;
    return decoded;
}

reference_link reference_directed(const reference_exchange *exchange, const reference_link *link)
{
    if (!exchange->reverse) return *link;
    return (reference_link){link->to,   link->from, link->count, link->btoh,
                            link->htob, link->sign, link->swap};
}

/* ---- Arrays ---- */

static const reference_field *field_of(const reference_array *array)
{
    return &array->exchange->fields[array->field];
}

size_t reference_value_bytes(const reference_field *field)
{
    static const size_t bytes[] = {
        [REFERENCE_FLOAT64] = 8, [REFERENCE_FLOAT32] = 4,     [REFERENCE_INT64] = 8,
        [REFERENCE_INT32] = 4,   [REFERENCE_INT16] = 2,       [REFERENCE_INT8] = 1,
        [REFERENCE_LOGICAL] = 4, [REFERENCE_COMPLEX128] = 16, [REFERENCE_COMPLEX64] = 8};
    return bytes[field->type];
}

static reference_type part_type(const reference_array *array)
{
    const reference_type type = field_of(array)->type;
    if (type == REFERENCE_COMPLEX128) return REFERENCE_FLOAT64;
    return type == REFERENCE_COMPLEX64 ? REFERENCE_FLOAT32 : type;
}

static ptrdiff_t parts_per_value(const reference_array *array)
{
    return part_type(array) == field_of(array)->type ? 1 : 2;
}

static size_t part_bytes(const reference_array *array)
{
    return reference_value_bytes(field_of(array)) / (size_t)parts_per_value(array);
}

static ptrdiff_t extent_of(const reference_array *array, reference_extent extent)
{
    return extent.fixed ? extent.fixed : array->extents[extent.run_time];
}

ptrdiff_t reference_axis_length(const reference_array *array, char axis)
{
    const reference_field *field = field_of(array);
    if (axis == 'l') return extent_of(array, field->levels);
    if (axis == 'c') return extent_of(array, field->components);
    const ptrdiff_t points = field->size[array->domain];
    if (!strchr(field->order, 'b')) return axis == 'p' ? points : 1;
    const ptrdiff_t nproma = extent_of(array, field->nproma);
    return axis == 'p' ? nproma : (points + nproma - 1) / nproma;
}

static ptrdiff_t value_count(const reference_array *array)
{
    return reference_axis_length(array, 'p') * reference_axis_length(array, 'l') *
           reference_axis_length(array, 'c') * reference_axis_length(array, 'b');
}

size_t reference_array_bytes(const reference_array *array)
{
    return (size_t)value_count(array) * reference_value_bytes(field_of(array));
}

/* One of the numbers that a point has. */
typedef struct entry {
    ptrdiff_t level, component, part;
} entry;

/* Counts parts from the start of the array. */
static ptrdiff_t place_of(const reference_array *array, ptrdiff_t point, entry at)
{
    ptrdiff_t place = at.part;
    ptrdiff_t stride = parts_per_value(array);
    for (const char *axis = field_of(array)->order; *axis; ++axis) {
        const ptrdiff_t length = reference_axis_length(array, *axis);
        if (*axis == 'p') place += stride * (point % length);
        if (*axis == 'b') place += stride * (point / reference_axis_length(array, 'p'));
        if (*axis == 'l') place += stride * at.level;
        if (*axis == 'c') place += stride * at.component;
        stride *= length;
    }
    return place;
}

/* Where the lowest bytes of a uint64_t start. */
static size_t low_end(size_t bytes)
{
    const uint64_t one = 1;
    return *(const char *)&one ? 0 : sizeof one - bytes;
}

static uint64_t load(const void *values, size_t bytes, ptrdiff_t place)
{
    uint64_t bits = 0;
    memcpy((char *)&bits + low_end(bytes), (const char *)values + place * bytes, bytes);
    return bits;
}

static void store(void *values, size_t bytes, ptrdiff_t place, uint64_t bits)
{
    memcpy((char *)values + place * bytes, (const char *)&bits + low_end(bytes), bytes);
}

/* ---- Values ---- */

static bool is_float(reference_type type)
{
    return type == REFERENCE_FLOAT64 || type == REFERENCE_FLOAT32;
}

static double to_double(reference_type type, uint64_t bits)
{
    double wide = 0;
    float narrow = 0;
    store(&wide, 8, 0, bits);
    store(&narrow, 4, 0, bits);
    return type == REFERENCE_FLOAT64 ? wide : narrow;
}

static uint64_t from_double(reference_type type, double wide)
{
    const float narrow = (float)wide;
    if (type == REFERENCE_FLOAT64) return isnan(wide) ? UINT64_C(0x7FF8) << 48 : load(&wide, 8, 0);
    return isnan(wide) ? UINT64_C(0x7FC0) << 16 : load(&narrow, 4, 0);
}

static uint64_t mix(uint64_t state, uint64_t value)
{
    state = (state ^ (state >> 32) ^ value) * UINT64_C(0xD6E8FEB86659FD93) + 1;
    return (state ^ (state >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
}

/* A copy gets any bits, NaNs among them. A reduction gets numbers whose order of folding shows. */
static uint64_t initial(const reference_array *array, ptrdiff_t place)
{
    const reference_type type = part_type(array);
    const uint64_t identity =
        mix(mix(array->seed, (uint64_t)array->field), (uint64_t)array->domain);
    const uint64_t bits = mix(mix(identity, (uint64_t)place), 0);
    /* Few of all float64 values lie in the range of float32, so most are moved near it. */
    if (field_of(array)->wire_float32 && bits % 8)
        return (bits & ~(UINT64_C(0x7FF) << 52)) | (860 + mix(bits, 1) % 300) << 52;
    if (array->exchange->op == REFERENCE_COPY || !is_float(type)) return bits;
    if (array->exact) return from_double(type, (double)(bits >> 54) + 1);
    return from_double(type, ldexp((double)(int64_t)bits, (int)(bits >> 20 & 15) - 70));
}

static uint64_t negate(reference_type type, uint64_t bits)
{
    if (!is_float(type)) return 0 - bits;
    return bits ^ (UINT64_C(1) << (type == REFERENCE_FLOAT64 ? 63 : 31));
}

/* To the nearest float32. A cast would lose its subnormals in a program linked with -Ofast. */
static uint64_t round_to_float32(uint64_t bits)
{
    const uint64_t sign = bits & UINT64_C(1) << 63;
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    if (bits - sign > infinity) return UINT64_C(0x7FF8) << 48;
    const int exponent = (int)((bits - sign) >> 52) - 1023;
    if (exponent > 127) return sign | infinity;
    const int last_place = (exponent < -126 ? -126 : exponent) - 23;
    const double units = ldexp(to_double(REFERENCE_FLOAT64, bits - sign), -last_place);
    const double rounded = ldexp((double)llrint(units), last_place);
    return sign | (rounded < 0x1p128 ? from_double(REFERENCE_FLOAT64, rounded) : infinity);
}

/* A double holds enough digits that rounding its sum or product to float is rounding once. */
static uint64_t combine(reference_op op, reference_type type, uint64_t left, uint64_t right)
{
    bool less =
        type == REFERENCE_INT32 ? (int32_t)left < (int32_t)right : (int64_t)left < (int64_t)right;
    if (is_float(type)) {
        const double a = to_double(type, left);
        const double b = to_double(type, right);
        if (op == REFERENCE_MUL) return from_double(type, a * b);
        if (op == REFERENCE_ADD || isnan(a) || isnan(b)) return from_double(type, a + b);
        less = a < b || (a == b && signbit(a));
    }
    if (op == REFERENCE_ADD) return left + right;
    if (op == REFERENCE_MUL) return left * right;
    return less == (op == REFERENCE_MIN) ? left : right;
}

void reference_fill(const reference_array *array, void *values)
{
    const size_t bytes = part_bytes(array);
    const ptrdiff_t count = value_count(array) * parts_per_value(array);
    for (ptrdiff_t place = 0; place < count; ++place) {
        store(values, bytes, place, initial(array, place));
    }
}

/* ---- The exchange ---- */

static int in_fold_order(const void *left_term, const void *right_term)
{
    const term *left = left_term;
    const term *right = right_term;
    if (left->destination != right->destination) {
        return left->destination < right->destination ? -1 : 1;
    }
    if (left->domain != right->domain) return left->domain - right->domain;
    if (left->point != right->point) return left->point < right->point ? -1 : 1;
    if (left->field != right->field) return left->field - right->field;
    return right->sign - left->sign;
}

static int sign_of(const reference_link *link, ptrdiff_t k)
{
    return link->sign ? (int)link->sign[k] : 1;
}

bool reference_is_dropped(const reference_link *link, ptrdiff_t k)
{
    if (link->swap) return false;
    return link->from == link->to && link->htob[k] == link->btoh[k] && sign_of(link, k) > 0;
}

/* Where components have their own links, they stand in place of fields from here on. */
static int member_of(const reference_array *array)
{
    return field_of(array)->component_links ? array->component : array->field;
}

static int partner_of(const reference_array *array)
{
    if (!field_of(array)->component_links) return field_of(array)->partner;
    const bool is_paired = field_of(array)->pairs_components && array->component < 2;
    return is_paired ? 1 - array->component : array->component;
}

static reference_links *links_of(const reference_array *array, int member)
{
    reference_links *const *own = field_of(array)->component_links;
    return own ? own[member] : array->exchange->fields[member].links;
}

/* A link of one field's pattern as the exchange runs it, with the field at each end. */
typedef struct joining {
    reference_link link;
    int from_field, to_field;
} joining;

/* The links of the array's field and of its partner. Ends with a count of 0. */
static joining *list_joinings(const reference_array *array)
{
    const reference_exchange *exchange = array->exchange;
    const int pair[2] = {member_of(array), partner_of(array)};
    const int sides = pair[0] == pair[1] ? 1 : 2;
    const reference_link *const links[2] = {reference_list(links_of(array, pair[0])),
                                            reference_list(links_of(array, pair[1]))};
    size_t count = 0;
    for (int side = 0; side < sides; ++side) {
        for (const reference_link *link = links[side]; link->count; ++link) ++count;
    }
    joining *joinings = reference_allocate(count, sizeof *joinings);
    count = 0;
    for (int side = 0; side < sides; ++side) {
        for (const reference_link *link = links[side]; link->count; ++link) {
            const int at_htob = pair[link->swap ? 1 - side : side];
            joining *next = &joinings[count++];
            next->link = reference_directed(exchange, link);
            next->link.swap = at_htob != pair[side];
            next->from_field = exchange->reverse ? pair[side] : at_htob;
            next->to_field = exchange->reverse ? at_htob : pair[side];
        }
    }
    return joinings;
}

static bool writes(const joining *joined, const reference_array *array)
{
    return joined->link.to == array->domain && joined->to_field == member_of(array);
}

/* The distinct terms of the array's destinations, in order. Ends with a sign of 0. */
static term *list_terms(const reference_array *array, const joining *joinings)
{
    size_t count = 0;
    for (const joining *joined = joinings; joined->link.count; ++joined) {
        count += writes(joined, array) ? 2 * (size_t)joined->link.count : 0;
    }
    term *terms = reference_allocate(count, sizeof *terms);
    count = 0;
    for (const joining *joined = joinings; joined->link.count; ++joined) {
        const reference_link *link = &joined->link;
        for (ptrdiff_t k = 0; writes(joined, array) && k < link->count; ++k) {
            if (reference_is_dropped(link, k)) continue;
            terms[count++] = (term){link->btoh[k], link->from, link->htob[k], joined->from_field,
                                    sign_of(link, k)};
            if (array->exchange->op == REFERENCE_COPY) continue;
            terms[count++] = (term){link->btoh[k], link->to, link->btoh[k], member_of(array), 1};
        }
    }
    qsort(terms, count, sizeof *terms, in_fold_order);
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
        if (kept == 0 || in_fold_order(&terms[kept - 1], &terms[i]) != 0) terms[kept++] = terms[i];
    }
    terms[kept].sign = 0;
    return terms;
}

static uint64_t value_of(const reference_array *array, const term *source, entry at)
{
    reference_array holder = *array;
    holder.domain = source->domain;
    if (field_of(array)->component_links) {
        at.component = source->field;
    } else {
        holder.field = source->field;
    }
    uint64_t bits = initial(&holder, place_of(&holder, source->point, at));
    if (field_of(array)->wire_float32) bits = round_to_float32(bits);
    const bool *const flags = field_of(array)->vector_components;
    const bool is_vector = flags ? flags[array->component] : field_of(array)->vector;
    return source->sign < 0 && is_vector ? negate(part_type(array), bits) : bits;
}

/* Folds within each domain, and then across domains. A copy has one term. */
static uint64_t fold(const reference_array *array, const term *first, const term *end, entry at)
{
    const reference_op op = array->exchange->op;
    const reference_type type = part_type(array);
    uint64_t total = 0;
    for (const term *next = first; next < end;) {
        const term *leader = next++;
        uint64_t partial = value_of(array, leader, at);
        for (; next < end && next->domain == leader->domain; ++next) {
            partial = combine(op, type, partial, value_of(array, next, at));
        }
        total = leader == first ? partial : combine(op, type, total, partial);
    }
    return total;
}

/* With no terms, the point becomes `bits`. */
static void set_point(const reference_array *array, void *values, ptrdiff_t point,
                      const term *first, const term *end, uint64_t bits)
{
    const size_t bytes = part_bytes(array);
    for (ptrdiff_t level = 0; level < reference_axis_length(array, 'l'); ++level) {
        for (ptrdiff_t component = 0; component < reference_axis_length(array, 'c'); ++component) {
            if (field_of(array)->component_links && component != array->component) continue;
            for (entry at = {level, component, 0}; at.part < parts_per_value(array); ++at.part)
                store(values, bytes, place_of(array, point, at),
                      first == end ? bits : fold(array, first, end, at));
        }
    }
}

static void fill_unreached(const reference_array *array, void *values)
{
    if (!field_of(array)->fill) return;
    const uint64_t bits = load(field_of(array)->fill, part_bytes(array), 0);
    const reference_link *link = reference_list(links_of(array, member_of(array))->unreached);
    for (; link->count; ++link) {
        for (ptrdiff_t k = 0; link->to == array->domain && k < link->count; ++k)
            set_point(array, values, link->btoh[k], NULL, NULL, bits);
    }
}

static void apply_exchange(const reference_array *array, void *values)
{
    joining *joinings = list_joinings(array);
    term *terms = list_terms(array, joinings);
    for (const term *first = terms, *end = terms; first->sign; first = end) {
        while (end->sign && end->destination == first->destination) ++end;
        set_point(array, values, first->destination, first, end, 0);
    }
    for (const joining *joined = joinings; joined->link.count; ++joined) {
        const reference_link link = joined->link;
        if (!array->exchange->clears_sources || link.from != array->domain) continue;
        if (joined->from_field != member_of(array)) continue;
        for (ptrdiff_t k = 0; k < link.count; ++k) {
            if (!reference_is_dropped(&link, k))
                set_point(array, values, link.htob[k], NULL, NULL, 0);
        }
    }
    fill_unreached(array, values);
    free(terms);
    free(joinings);
}

static void print_mismatch(const reference_array *array, ptrdiff_t place, uint64_t found,
                           uint64_t expected)
{
    const char *part = place % parts_per_value(array) ? ", imaginary part" : "";
    place /= parts_per_value(array);
    ptrdiff_t index[3] = {0};
    for (const char *axis = field_of(array)->order; *axis; ++axis) {
        const ptrdiff_t length = reference_axis_length(array, *axis);
        const ptrdiff_t unit = *axis == 'b' ? reference_axis_length(array, 'p') : 1;
        index[*axis == 'l' ? 1 : *axis == 'c' ? 2 : 0] += unit * (place % length);
        place /= length;
    }
    fprintf(stderr,
            "%s: mismatch in field %s, domain %d, point %td, level %td, component %td%s: "
            "found 0x%llx, expected 0x%llx\n",
            array->exchange->name, field_of(array)->name, array->domain, index[0], index[1],
            index[2], part, (unsigned long long)found, (unsigned long long)expected);
}

long long reference_verify(const reference_array *array, const void *values)
{
    static int printed;
    const size_t bytes = part_bytes(array);
    const ptrdiff_t count = value_count(array) * parts_per_value(array);
    void *expected = reference_allocate((size_t)count, bytes);
    reference_fill(array, expected);
    const ptrdiff_t turns =
        field_of(array)->component_links ? reference_axis_length(array, 'c') : 1;
    reference_array one = *array;
    for (one.component = 0; one.component < turns; ++one.component) apply_exchange(&one, expected);
    long long wrong = 0;
    for (ptrdiff_t place = 0; place < count; ++place) {
        const uint64_t found = load(values, bytes, place);
        if (found == load(expected, bytes, place)) continue;
        ++wrong;
        if (printed == MOST_PRINTED) continue;
        ++printed;
        print_mismatch(array, place, found, load(expected, bytes, place));
    }
    free(expected);
    return wrong;
}
