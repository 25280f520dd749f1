add_library(sluice-fuzz-targets OBJECT fuzz/targets.cpp fuzz/libfuzzer.cpp)
target_link_libraries(sluice-fuzz-targets PUBLIC sluice sluice-internals)
sluice_build_by_folder(sluice-fuzz-targets)
if(SLUICE_FUZZ)
    add_executable(sluice-fuzz)
    target_link_libraries(sluice-fuzz PRIVATE sluice-fuzz-targets -fsanitize=fuzzer)
endif()

find_package(Catch2 CONFIG REQUIRED)
find_package(Threads REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(sluice-tests runner/main.cpp ${unit_sources})
target_link_libraries(sluice-tests PRIVATE sluice-fuzz-targets Catch2::Catch2 Threads::Threads sluice-models)
# A shared Catch2 from conda-forge uses the newer libstdc++ beside it, which the linker does not see.
target_link_options(sluice-tests PRIVATE LINKER:--allow-shlib-undefined)
target_compile_definitions(sluice-tests PRIVATE SLUICE_ROOT="${PROJECT_SOURCE_DIR}")
target_compile_options(sluice-tests PRIVATE -O0) # they compile faster, and the work is in the library
sluice_build_by_folder(sluice-tests)
add_test(NAME unit COMMAND sluice-tests ~[threads])
add_test(NAME threads COMMAND sluice-tests [threads])

add_executable(sluice-example ${PROJECT_SOURCE_DIR}/examples/library/watch.cpp)
target_link_libraries(sluice-example PRIVATE sluice::sluice)
foreach(name reactive external memory build)
    add_executable(sluice-example-${name} ${PROJECT_SOURCE_DIR}/examples/library/${name}.cpp)
    target_link_libraries(sluice-example-${name} PRIVATE sluice::sluice)
endforeach()

# What was written against a release must still build, also into a shared library, and still work.
add_library(sluice-released SHARED released/program.cpp)
target_link_libraries(sluice-released PRIVATE sluice::sluice)
add_executable(sluice-released-program released/main.cpp)
target_link_libraries(sluice-released-program PRIVATE sluice-released)
foreach(name watch reactive external memory)
    add_executable(sluice-released-${name} released/${name}.cpp)
    target_link_libraries(sluice-released-${name} PRIVATE sluice::sluice)
endforeach()

# Each file of tests/cli runs the program as a user does. A file that skips all its tests, because
# it reads the shared corpus and that is absent, is reported as skipped.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file ${cli_tests})
    get_filename_component(name ${file} NAME_WE)
    string(REPLACE "test_" "" name ${name})
    add_test(NAME ${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "SLUICE=$<TARGET_FILE:sluice-cli>;PYTHONDONTWRITEBYTECODE=1;CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}"
        SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
    if(SLUICE_PYTHON)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
    endif()
endforeach()
# The long ones go first, so that no core is idle at the end.
set_tests_properties(unit shared_claims shared_dynamatic PROPERTIES COST 300)
set_tests_properties(goldens shared_circt PROPERTIES COST 100)
