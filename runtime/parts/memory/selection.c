/* Which device the process's memory is on. */
#include "parts/memory/memory.h"

#include <pthread.h>

/* Serials count from 1, so a new thread has followed none. */
typedef struct selection {
    int number;
    uint64_t serial;
} selection;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const halogen_device *in_use;
static size_t holders;
static selection selected = {.number = -1};
static _Thread_local uint64_t followed_serial;

halogen_status halogen_memory_use(const halogen_device *device)
{
    if (device && device->count() <= 0) device = NULL;
    halogen_status status = HALOGEN_OK;
    pthread_mutex_lock(&lock);
    if (device != in_use && holders > 0) {
        status = HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                              "cannot change to %s while %s memory is live; free it first",
                              device ? device->name : "no device", in_use->name);
    } else if (device != in_use) {
        in_use = device;
        selected.number = -1;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

const halogen_device *halogen_memory_hold_device(void)
{
    pthread_mutex_lock(&lock);
    const halogen_device *device = in_use;
    holders += device != NULL;
    pthread_mutex_unlock(&lock);
    return device;
}

void halogen_memory_drop_device(void)
{
    pthread_mutex_lock(&lock);
    --holders;
    pthread_mutex_unlock(&lock);
}

halogen_status halogen_memory_check(const halogen_device *device, const char *failure,
                                    const char *action, size_t bytes)
{
    if (!failure) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "%s cannot %s %zu bytes: %s", device->name, action,
                        bytes, failure);
}

static halogen_status select_number(const halogen_device *device, int number)
{
    const char *failure = device->select(number);
    if (!failure) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "%s cannot select device %d: %s", device->name,
                        number, failure);
}

/* Each thread starts on device 0, so without this a mirror would land wherever the thread that
 * first used it happened to be. */
halogen_status halogen_memory_enter_device(const halogen_device *device)
{
    pthread_mutex_lock(&lock);
    const selection wanted = selected;
    pthread_mutex_unlock(&lock);
    if (wanted.number < 0 || wanted.serial == followed_serial) return HALOGEN_OK;
    HALOGEN_TRY(select_number(device, wanted.number));
    followed_serial = wanted.serial;
    return HALOGEN_OK;
}

static halogen_status find_rank_on_node(MPI_Comm comm, int *rank)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "MPI is not running");
    if (comm == MPI_COMM_NULL) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    }
    /* The split would wait without limit, and abort on a failure. */
    MPI_Comm own = MPI_COMM_NULL;
    halogen_name_call("halogen_memory_select_device", "");
    HALOGEN_TRY(halogen_duplicate(comm, &own));
    MPI_Comm node = MPI_COMM_NULL;
    halogen_status status =
        HALOGEN_MPI(MPI_Comm_split_type, own, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_free(&own);
    HALOGEN_TRY(status);
    status = HALOGEN_MPI(MPI_Comm_rank, node, rank);
    MPI_Comm_free(&node);
    return status;
}

static halogen_status select_for_rank(const halogen_device *device, int rank)
{
    const int count = device->count();
    const int number = count > 0 ? rank % count : 0;
    HALOGEN_TRY(select_number(device, number));
    pthread_mutex_lock(&lock);
    selected.number = number;
    followed_serial = ++selected.serial;
    pthread_mutex_unlock(&lock);
    return HALOGEN_OK;
}

halogen_status halogen_memory_select_device(MPI_Comm comm)
{
    /* A rank with no device takes part too, since others may have one. */
    int rank = 0;
    HALOGEN_TRY(find_rank_on_node(comm, &rank));
    const halogen_device *device = halogen_memory_hold_device();
    if (!device) return HALOGEN_OK;
    const halogen_status status = select_for_rank(device, rank);
    halogen_memory_drop_device();
    return status;
}
