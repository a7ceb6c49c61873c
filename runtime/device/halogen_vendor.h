/* One spelling for the CUDA and HIP runtimes, in C++. Define HALOGEN_HIP first to get HIP. */
#ifndef HALOGEN_VENDOR_H
#define HALOGEN_VENDOR_H

#ifndef __cplusplus
#error "halogen_vendor.h is for CUDA and HIP sources; C includes halogen_device.h"
#endif

#ifdef HALOGEN_HIP
#include <hip/hip_runtime.h>
#define HALOGEN_GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define HALOGEN_GPU(name) cuda##name
#endif

/* Launches a kernel of one by-value argument on a `void *` stream. Gives NULL or the error. */
#define HALOGEN_GPU_LAUNCH(kernel, blocks, threads, stream, argument)                              \
    halogen_gpu_launch(kernel, dim3(blocks), dim3(threads), stream, argument)

static inline HALOGEN_GPU(Stream_t) halogen_gpu_stream(void *stream)
{
    return static_cast<HALOGEN_GPU(Stream_t)>(stream);
}

/* NULL for success. A failure is also cleared, or the model's next check would take it for its
 * own. */
static inline const char *halogen_gpu_failure(HALOGEN_GPU(Error_t) error)
{
    if (error == HALOGEN_GPU(Success)) return nullptr;
    (void)HALOGEN_GPU(GetLastError)();
    return HALOGEN_GPU(GetErrorString)(error);
}

#define HALOGEN_GPU_CALL(name, ...) halogen_gpu_failure(HALOGEN_GPU(name)(__VA_ARGS__))

/* Loads a kernel now, which its first launch would otherwise do, and might synchronise the device
 * for. Gives NULL or the error. */
template <typename Parameter> static inline const char *halogen_gpu_load(void (*kernel)(Parameter))
{
    HALOGEN_GPU(FuncAttributes) attributes = {};
    return HALOGEN_GPU_CALL(FuncGetAttributes, &attributes, reinterpret_cast<const void *>(kernel));
}

template <typename Parameter, typename Argument>
static inline const char *halogen_gpu_launch(void (*kernel)(Parameter), dim3 blocks, dim3 threads,
                                             void *stream, const Argument &argument)
{
#ifdef HALOGEN_HIP
    /* The launch returns nothing, and from HIP 7 the last error may be that of any earlier call. */
    (void)hipGetLastError();
    hipLaunchKernelGGL(kernel, blocks, threads, 0, halogen_gpu_stream(stream), argument);
    return halogen_gpu_failure(hipGetLastError());
#else
    cudaLaunchConfig_t config = {};
    config.gridDim = blocks;
    config.blockDim = threads;
    config.stream = halogen_gpu_stream(stream);
    return halogen_gpu_failure(cudaLaunchKernelEx(&config, kernel, argument));
#endif
}

#endif
