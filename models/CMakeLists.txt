find_package(hwy CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(vector_sources ${sources})
list(FILTER vector_sources INCLUDE REGEX "/vector.cpp$")
list(REMOVE_ITEM sources ${vector_sources})

# vector_kernels.h says why these are a module. It has none of the program's types, only their layouts.
add_library(sluice-vectors MODULE ${vector_sources})
set_target_properties(sluice-vectors PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
target_include_directories(sluice-vectors PRIVATE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(sluice-vectors PRIVATE -fno-sanitize=vptr)
# The kernels call Highway's ops without their namespace, which does not compile for SVE's types.
target_compile_definitions(sluice-vectors PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(sluice-vectors PRIVATE hwy::hwy fmt::fmt-header-only)

add_library(sluice-models STATIC ${sources})
set_target_properties(sluice-models PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(sluice-models PUBLIC . ${PROJECT_SOURCE_DIR}/src)
include(GNUInstallDirs)
file(RELATIVE_PATH to_modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/sluice)
target_compile_definitions(sluice-models PRIVATE
    SLUICE_VECTOR_MODULE="$<TARGET_FILE_NAME:sluice-vectors>" SLUICE_TO_MODULES="${to_modules}")
target_link_libraries(sluice-models PUBLIC sluice fmt::fmt-header-only PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(sluice-models sluice-vectors)

# A buffer is stored in 64-bit words, and read as floats or bytes.
target_compile_options(sluice-vectors PRIVATE -fno-strict-aliasing)
target_compile_options(sluice-models PRIVATE -fno-strict-aliasing)
