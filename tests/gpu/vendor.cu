/* The vendor's device and its event timer. Compiles as CUDA, or as HIP with HALOGEN_HIP. */
#include "vendor.h"

#include "device/halogen_vendor.h"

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
    const char *failure = HALOGEN_GPU_CALL(EventCreateWithFlags, &start, HALOGEN_GPU(EventDefault));
    if (!failure) failure = HALOGEN_GPU_CALL(EventCreateWithFlags, &end, HALOGEN_GPU(EventDefault));
    if (!failure) failure = HALOGEN_GPU_CALL(EventRecord, start, halogen_gpu_stream(stream));
    if (!failure) work(data);
    if (!failure) failure = HALOGEN_GPU_CALL(EventRecord, end, halogen_gpu_stream(stream));
    if (!failure) failure = HALOGEN_GPU_CALL(StreamSynchronize, halogen_gpu_stream(stream));
    if (!failure) failure = HALOGEN_GPU_CALL(EventElapsedTime, milliseconds, start, end);
    if (start) (void)HALOGEN_GPU_CALL(EventDestroy, start);
    if (end) (void)HALOGEN_GPU_CALL(EventDestroy, end);
    return failure;
}
