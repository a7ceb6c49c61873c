/* Right and wrong uses of a GPU runtime, for the emulator's own tests. Compiles as CUDA or HIP.
 *
 * Usage: scenarios NAME [VARIANT]. Each prints what it saw, and tests/test_emulator.py judges. */
#include "emulator.h"

#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define ALLOCATE_PINNED hipHostMalloc
#define FREE_PINNED hipHostFree
#define INSTANTIATE(ready, graph) hipGraphInstantiate(ready, graph, nullptr, nullptr, 0)
#define QUERY_SUPPORT MPIX_Query_hip_support
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define ALLOCATE_PINNED cudaMallocHost
#define FREE_PINNED cudaFreeHost
#define INSTANTIATE cudaGraphInstantiateWithFlags
#define QUERY_SUPPORT MPIX_Query_cuda_support
#endif

namespace
{

using Stream = GPU(Stream_t);
using Error = GPU(Error_t);

constexpr int trials = 200;
constexpr size_t bytes = 64 * sizeof(int);

const char *variant = "";
int *device, *pinned;
Stream first, second;
GPU(Event_t) event;

bool is(const char *name)
{
    return strcmp(variant, name) == 0;
}

void must(Error error)
{
    if (error == GPU(Success)) return;
    fprintf(stderr, "%s\n", GPU(GetErrorString)(error));
    exit(1);
}

void show(Error error)
{
    puts(GPU(GetErrorString)(error));
}

struct Store {
    int *to;
    int value;
};

__global__ void __launch_bounds__(1024) store(Store what)
{
    *what.to = what.value;
}

/* Appends the thread's number to a list, whose length is in its last place. */
__global__ void sign_in(Store what)
{
    what.to[what.to[63]++] = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

Error launch(Stream stream, const Store &what, dim3 grid = 1, dim3 block = 1,
             void (*kernel)(Store) = store)
{
#ifdef __HIPCC__
    hipLaunchKernelGGL(kernel, grid, block, 0, stream, what);
    return hipGetLastError();
#else
    const cudaLaunchConfig_t config = {grid, block, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&config, kernel, what);
#endif
}

int fetch(Stream stream, const int *from = device)
{
    int value = 0;
    must(GPU(MemcpyAsync)(&value, from, sizeof value, GPU(MemcpyDeviceToHost), stream));
    must(GPU(StreamSynchronize)(stream));
    return value;
}

void join(Stream waiting, Stream on)
{
    must(GPU(EventRecord)(event, on));
    must(GPU(StreamWaitEvent)(waiting, event, 0));
}

/* Prints how often a reader missed a value that was written on another stream. */
void ordering()
{
    Stream blocking = nullptr;
    must(GPU(StreamCreateWithPriority)(&blocking, GPU(StreamDefault), 0));
    Stream writer = is("default_to_blocking") || is("default_to_non_blocking") ? nullptr : first;
    Stream reader = is("default_to_blocking") ? blocking : second;
    if (is("blocking_to_default")) writer = blocking, reader = nullptr;
    int stale = 0;
    for (int trial = 0; trial < trials; ++trial) {
        if (is("early_record")) must(GPU(EventRecord)(event, writer));
        must(launch(writer, {device, trial}));
        if (is("early_record")) must(GPU(StreamWaitEvent)(reader, event, 0));
        if (is("event")) join(reader, writer);
        if (is("query")) {
            must(GPU(EventRecord)(event, writer));
            while (GPU(EventQuery)(event) == GPU(ErrorNotReady)) continue;
        }
        stale += fetch(reader) != trial;
        must(GPU(StreamSynchronize)(writer));
    }
    must(GPU(StreamDestroy)(blocking));
    printf("%d\n", stale);
}

/* Prints how often the host saw, or changed, pinned memory before a copy had run. */
void pinned_copies()
{
    int late = 0;
    for (int trial = 0; trial < trials; ++trial) {
        *pinned = -1;
        if (is("read")) {
            must(GPU(MemcpyAsync)(device, pinned, bytes, GPU(MemcpyHostToDevice), first));
            *pinned = trial;
            late += fetch(first) == trial;
        } else {
            must(launch(first, {device, trial}));
            must(GPU(MemcpyAsync)(pinned, device, bytes, GPU(MemcpyDeviceToHost), first));
            late += *pinned != trial;
            must(GPU(StreamSynchronize)(first));
        }
    }
    printf("%d\n", late);
}

void thread_order()
{
    must(launch(first, {device + 63, 0}));
    must(launch(first, {device, 0}, 6, 8, sign_in));
    for (int i = 0; i < 48; ++i) printf("%d ", fetch(first, device + i));
}

void replay()
{
    GPU(Graph_t) graph = nullptr;
    GPU(GraphExec_t) ready = nullptr;
    Store what = {device, 7};
    must(GPU(StreamBeginCapture)(first, GPU(StreamCaptureModeThreadLocal)));
    join(second, first);
    must(launch(second, what));
    what.value = 8;
    if (!is("unjoined")) join(first, second);
    if (is("synchronize")) show(GPU(StreamSynchronize)(first));
    if (is("allocate")) show(GPU(Malloc)(&what.to, bytes));
    const Error ended = GPU(StreamEndCapture)(first, &graph);
    if (ended != GPU(Success)) return show(ended);
    must(INSTANTIATE(&ready, graph));
    must(GPU(GraphDestroy)(graph));
    must(launch(first, what));
    printf("%d ", fetch(first));
    must(GPU(GraphLaunch)(ready, first));
    if (!is("leak")) must(GPU(GraphExecDestroy)(ready));
    printf("%d ", fetch(first));
    const emulator_counts counts = emulator_counters();
    printf("%ld %ld %ld\n", counts.kernel_launches, counts.graph_launches, counts.copies_to_host);
}

void memory()
{
    int *small = nullptr;
    must(GPU(Malloc)(&small, 3 * sizeof(int)));
    if (is("garbage")) printf("%d\n", fetch(first, small));
    if (is("host")) printf("%d\n", *device);
    if (is("guard")) must(launch(first, {device + 64, 1}));
    if (is("margin")) must(launch(first, {small + 3, 1}));
    if (is("enqueue")) {
        emulator_enqueue(
            first, [](void *to) { *static_cast<int *>(to) = 5; }, small);
        printf("%d\n", fetch(first, small));
    }
    must(GPU(StreamSynchronize)(first));
    if (!is("leak")) must(GPU(Free)(small));
}

void free_early()
{
    for (int trial = 0; trial < trials; ++trial) {
        int *brief = nullptr;
        must(GPU(Malloc)(&brief, bytes));
        must(launch(first, {brief, 1}));
        must(GPU(Free)(brief));
        must(GPU(StreamSynchronize)(first));
    }
}

void refusals()
{
    show(GPU(MemcpyAsync)(device, pinned, bytes, GPU(MemcpyDeviceToHost), first));
    show(GPU(MemcpyAsync)(device + 1, pinned, bytes, GPU(MemcpyHostToDevice), first));
    show(GPU(Free)(device + 1));
    show(GPU(Free)(pinned));
    show(GPU(SetDevice)(1));
    must(GPU(SetDevice)(0));
    show(GPU(GetLastError)());
    show(GPU(GetLastError)());
    show(launch(first, {device, 1}, 0));
    show(launch(first, {device, 1}, dim3(1, 65536)));
    show(launch(first, {device, 1}, 1, dim3(33, 32)));
    show(launch(first, {device, 1}, dim3(1, 65535)));
    must(GPU(StreamSynchronize)(first));
}

void *use_own_stream(void *wrong)
{
    for (int trial = 0; trial < trials; ++trial) {
        Stream stream = nullptr;
        int *own = nullptr;
        must(GPU(StreamCreateWithPriority)(&stream, GPU(StreamNonBlocking), -1));
        must(GPU(Malloc)(&own, bytes));
        must(launch(stream, {own, trial}));
        *static_cast<int *>(wrong) += fetch(stream, own) != trial;
        must(GPU(Free)(own));
        must(GPU(StreamDestroy)(stream));
    }
    return nullptr;
}

void threads()
{
    pthread_t other = {};
    int wrong[2] = {};
    pthread_create(&other, nullptr, use_own_stream, &wrong[0]);
    use_own_stream(&wrong[1]);
    pthread_join(other, nullptr);
    printf("%d %ld\n", wrong[0] + wrong[1], emulator_counters().priority_launches);
}

/* Sends a value to this same rank, and prints how often an old one arrived. */
void messages()
{
    MPI_Init(nullptr, nullptr);
    MPI_Request requests[2];
    MPI_Recv_init(is("send") ? pinned : device + 1, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    MPI_Send_init(device, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    int stale = 0;
    for (int trial = 0; trial < trials; ++trial) {
        must(launch(first, {device, trial}));
        if (!is("unordered")) must(GPU(StreamSynchronize)(first));
        for (MPI_Request &request : requests) MPI_Start(&request);
        for (MPI_Request &request : requests) {
            for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        }
        stale += fetch(first, device + 1) != trial;
    }
    for (MPI_Request &request : requests) MPI_Request_free(&request);
    printf("%d %d %ld\n", stale, QUERY_SUPPORT(), emulator_counters().mpi_device_buffers);
    MPI_Finalize();
}

void leak()
{
    if (is("stream")) must(GPU(StreamCreateWithPriority)(&first, GPU(StreamNonBlocking), 0));
    if (is("event")) must(GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)));
}

const struct {
    const char *name;
    void (*run)();
} scenarios[] = {
    {"ordering", ordering},
    {"pinned_copies", pinned_copies},
    {"thread_order", thread_order},
    {"replay", replay},
    {"memory", memory},
    {"free_early", free_early},
    {"refusals", refusals},
    {"threads", threads},
    {"messages", messages},
    {"leak", leak},
};

} // namespace

int main(int argc, char **argv)
{
    if (argc > 2) variant = argv[2];
    must(GPU(Malloc)(&device, bytes));
    must(ALLOCATE_PINNED(&pinned, bytes));
    must(GPU(StreamCreateWithPriority)(&first, GPU(StreamNonBlocking), 0));
    must(GPU(StreamCreateWithPriority)(&second, GPU(StreamNonBlocking), 0));
    must(GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)));
    int status = 2;
    for (const auto &scenario : scenarios) {
        if (argc < 2 || strcmp(argv[1], scenario.name) != 0) continue;
        scenario.run();
        status = 0;
    }
    must(GPU(EventDestroy)(event));
    must(GPU(StreamDestroy)(second));
    must(GPU(StreamDestroy)(first));
    must(FREE_PINNED(pinned));
    must(GPU(Free)(device));
    return status;
}
