add_executable(sluice-bench-library EXCLUDE_FROM_ALL library.cpp)
target_link_libraries(sluice-bench-library PRIVATE sluice::sluice)

add_executable(sluice-bench-verilog EXCLUDE_FROM_ALL vhdl_to_verilog.cpp)
target_link_libraries(sluice-bench-verilog PRIVATE sluice::sluice sluice-internals)

# Only this benchmark needs OpenBLAS, and only bench/run builds it.
find_package(OpenBLAS CONFIG QUIET)
if(OpenBLAS_FOUND)
    add_executable(sluice-bench-kernels EXCLUDE_FROM_ALL kernels.cpp)
    target_include_directories(sluice-bench-kernels SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
    target_link_libraries(sluice-bench-kernels PRIVATE sluice-models ${OpenBLAS_LIBRARIES})
endif()
