/* Stands in for NVTX. With EMULATOR_NVTX set, it prints the ranges that a profiler would show. */
#ifndef EMULATOR_NVTX_H
#define EMULATOR_NVTX_H

#include <cstdio>
#include <cstdlib>

inline int nvtxRangePushA(const char *message)
{
    return std::getenv("EMULATOR_NVTX") ? std::printf("push %s\n", message) : 0;
}

inline int nvtxRangePop()
{
    return std::getenv("EMULATOR_NVTX") ? std::printf("pop\n") : 0;
}

#endif
