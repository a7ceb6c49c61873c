# find_package(halogen) gives one function:
#
#   halogen_add_library(TARGET DESCRIPTION [FORTRAN] [BACKEND cuda|hip|omp] [OPTIONS flags...])
#
# It generates while CMake configures, since the description decides which sources there are. A
# change of the description, or of any file that it reads, configures again.
if(CMAKE_VERSION VERSION_LESS 3.18)
    message(FATAL_ERROR "halogen needs CMake 3.18 or later")
endif()
enable_language(C)
# This file is in PREFIX/share/halogen/cmake, and in the package under PREFIX/lib/python*.
find_program(HALOGEN_EXECUTABLE halogen REQUIRED
    HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin")

function(halogen_add_library target description)
    cmake_parse_arguments(PARSE_ARGV 2 given "FORTRAN" "BACKEND" "OPTIONS")
    if(given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "halogen_add_library: unknown arguments: ${given_UNPARSED_ARGUMENTS}")
    endif()
    get_filename_component(description "${description}" ABSOLUTE)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
    set(suffix "")
    if(given_FORTRAN)
        list(APPEND given_OPTIONS --fortran)
    endif()
    if(given_BACKEND AND NOT given_BACKEND STREQUAL "c")
        list(APPEND given_OPTIONS --backend ${given_BACKEND})
        set(suffix "_${given_BACKEND}")
    endif()
    # Relative paths spare the depfile the characters of the folders above the project.
    get_filename_component(here "${CMAKE_CURRENT_BINARY_DIR}" REALPATH)
    get_filename_component(its_folder "${description}" DIRECTORY)
    get_filename_component(its_folder "${its_folder}" REALPATH)
    get_filename_component(its_name "${description}" NAME)
    file(RELATIVE_PATH relative "${here}" "${its_folder}/${its_name}")
    execute_process(
        COMMAND "${HALOGEN_EXECUTABLE}" "./${relative}" -o "${target}_generated"
            --depfile "${target}_generated.d" ${given_OPTIONS}
        WORKING_DIRECTORY "${here}"
        RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "halogen could not generate from ${description}")
    endif()

    # Each input also stands alone on a line, as a target.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${HALOGEN_EXECUTABLE}")
    file(STRINGS "${folder}.d" inputs REGEX ":$" ENCODING UTF-8)
    foreach(input IN LISTS inputs)
        string(REGEX REPLACE ":$" "" input "${input}")
        string(REGEX REPLACE "\\\\(.)" "\\1" input "${input}")
        string(REPLACE "$$" "$" input "${input}")
        get_filename_component(input "${input}" ABSOLUTE BASE_DIR "${here}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${input}")
    endforeach()

    add_subdirectory("${folder}" "${folder}_objects")
    string(REGEX REPLACE "[][*?]" "[\\0]" literal "${folder}")
    file(GLOB name RELATIVE "${folder}" "${literal}/*.halogen.cmake")
    string(REPLACE ".halogen.cmake" "" name "${name}")
    if(NOT TARGET halogen::${name}${suffix})
        message(FATAL_ERROR "BACKEND ${given_BACKEND} needs its language in project()")
    endif()
    # A library of its own and no interface, so that it can be installed and exported alone.
    set(whole ${name}_halogen${suffix})
    add_library(${target} STATIC)
    get_target_property(parts ${whole} HALOGEN_PARTS)
    halogen_embed(${target} ${whole} ${parts})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    foreach(property INTERFACE_LINK_LIBRARIES INTERFACE_INCLUDE_DIRECTORIES PUBLIC_HEADER)
        get_target_property(value ${whole} ${property})
        set_property(TARGET ${target} APPEND PROPERTY ${property} "${value}")
    endforeach()
endfunction()
