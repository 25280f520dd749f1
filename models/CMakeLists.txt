find_package(hwy CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice-models STATIC ${sources})
target_include_directories(sluice-models PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# A buffer is stored in 64-bit words, and read as floats or bytes.
target_compile_options(sluice-models PRIVATE -fno-strict-aliasing)
# dispatch.h says why the library must not be loaded. Only debug builds call into it.
target_link_options(sluice-models INTERFACE LINKER:--as-needed)
target_compile_definitions(sluice-models PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
target_link_libraries(sluice-models PUBLIC sluice sluice-internals PRIVATE hwy::hwy)

# Highway includes a vector kernel's file once for each instruction set, so those stay apart.
list(FILTER sources EXCLUDE REGEX "/vector.cpp$")
set_target_properties(sluice-models PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP models)
