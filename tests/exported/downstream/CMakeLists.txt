cmake_minimum_required(VERSION 3.18)
project(coupler LANGUAGES C Fortran)

find_package(ocean REQUIRED)
add_executable(in_fortran coupler.f90)
add_executable(in_c coupler.c)
target_link_libraries(in_fortran PRIVATE ocean::ocean)
target_link_libraries(in_c PRIVATE ocean::ocean)
