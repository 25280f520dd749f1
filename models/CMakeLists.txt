find_package(hwy CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(sluice-models STATIC ${sources})
target_include_directories(sluice-models PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# A buffer is stored in 64-bit words, and read as floats or bytes.
target_compile_options(sluice-models PRIVATE -fno-strict-aliasing)
target_link_libraries(sluice-models PUBLIC sluice-core hwy::hwy PRIVATE nlohmann_json::nlohmann_json)
