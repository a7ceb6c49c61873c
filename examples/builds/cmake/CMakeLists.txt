cmake_minimum_required(VERSION 3.18)
project(model LANGUAGES C)

find_package(halogen REQUIRED)
halogen_add_library(sea ../sea.yaml)
halogen_add_library(ice ../ice.yaml)

add_executable(model ../model.c)
target_link_libraries(model PRIVATE sea ice)
