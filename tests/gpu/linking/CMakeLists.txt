# Links the model with and without kernels of its own. GEN is halogen's output for examples/heat.
cmake_minimum_required(VERSION 3.18)
project(linking LANGUAGES C CUDA)
add_subdirectory("${GEN}" gen)

add_executable(plain model.c)
target_link_libraries(plain PRIVATE halogen::heat_cuda)

add_executable(own model.c own_kernel.cu)
set_target_properties(own PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(own PRIVATE OWN_KERNELS)
target_include_directories(own PRIVATE "$ENV{NVSHMEM_HOME}/include")
target_link_libraries(own PRIVATE halogen::heat_cuda)
