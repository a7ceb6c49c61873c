/* The vendor's device and its event timer. Compiles as CUDA, or as HIP with HALOGEN_HIP. */
#include "vendor.h"

#include "device/halogen_vendor.h"

#define CALL(name, ...) halogen_gpu_failure(HALOGEN_GPU(name)(__VA_ARGS__))

const halogen_device *bench_device(void)
{
#ifdef HALOGEN_HIP
    return halogen_hip_device();
#else
    return halogen_cuda_device();
#endif
}

const char *time_on_stream(void *stream, void (*work)(void *), void *data, float *milliseconds)
{
    HALOGEN_GPU(Event_t) start = nullptr, end = nullptr;
    const char *failure = CALL(EventCreateWithFlags, &start, HALOGEN_GPU(EventDefault));
    if (!failure) failure = CALL(EventCreateWithFlags, &end, HALOGEN_GPU(EventDefault));
    if (!failure) failure = CALL(EventRecord, start, halogen_gpu_stream(stream));
    if (!failure) work(data);
    if (!failure) failure = CALL(EventRecord, end, halogen_gpu_stream(stream));
    if (!failure) failure = CALL(StreamSynchronize, halogen_gpu_stream(stream));
    if (!failure) failure = CALL(EventElapsedTime, milliseconds, start, end);
    if (start) (void)CALL(EventDestroy, start);
    if (end) (void)CALL(EventDestroy, end);
    return failure;
}
