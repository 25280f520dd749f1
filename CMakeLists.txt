cmake_minimum_required(VERSION 3.22)
project(sluice VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A cycle-accurate simulator of dataflow circuits in handshake IR")

option(SLUICE_PROGRAM "Build the program, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_TESTS "Build the tests, which need the program" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_NATIVE "Compile hot paths to native code, if asmjit is found" ON)
option(SLUICE_PYTHON "Build the Python module, which needs pybind11" OFF)
option(SLUICE_WERROR "Treat warnings as errors" OFF)
option(SLUICE_FUZZ "Link the fuzz targets with libFuzzer; the preset fuzz sets it" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Floats must round after every operation, as the hardware's do.
add_compile_options(-ffp-contract=off -Wall -Wextra $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
# Position-independent code may then still inline and call its own functions directly.
add_compile_options(-fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # at -O3, g++ 12 sees an overlap in "text" + std::string
endif()

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# Compiles the files of each folder as one. Most of the time goes into library headers, for the
# compiler and for clang-tidy alike, so this is several times faster. Names that are private to a
# file must therefore differ within a folder.
function(sluice_build_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
        get_filename_component(folder ${source} DIRECTORY)
        get_filename_component(folder ${folder} NAME)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endforeach()
endfunction()

add_subdirectory(src)
if(SLUICE_PROGRAM)
    add_subdirectory(models)
    add_subdirectory(bench)
endif()
if(SLUICE_PROGRAM AND SLUICE_PYTHON)
    find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
    find_package(pybind11 CONFIG REQUIRED)
    add_subdirectory(python)
endif()
if(SLUICE_PROGRAM AND SLUICE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
    include(scripts/package.cmake)
endif()
