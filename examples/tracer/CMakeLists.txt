cmake_minimum_required(VERSION 3.18)
project(tracer LANGUAGES C Fortran)

find_package(halogen REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS Fortran)
halogen_add_library(halos mesh.yaml FORTRAN)

add_executable(tracer tracer.f90)
target_link_libraries(tracer PRIVATE halos OpenMP::OpenMP_Fortran)
