# The package is put together in the build folder, so PYTHONPATH=build/python finds it.
set(package ${PROJECT_BINARY_DIR}/python/sluice)
pybind11_add_module(sluice-python NO_EXTRAS bindings.cpp)
set_target_properties(sluice-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(sluice-python PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
target_compile_options(sluice-python PRIVATE -O1) # it is slow to compile, and the work is in the library
target_link_libraries(sluice-python PRIVATE sluice-models)
target_link_options(sluice-python PRIVATE LINKER:--exclude-libs,ALL)
add_custom_command(TARGET sluice-python POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:sluice-vectors> ${package})

file(GLOB files CONFIGURE_DEPENDS sluice/*.py sluice/*.pyi sluice/py.typed)
foreach(file ${files})
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${package}/${name} COPYONLY)
endforeach()

if(SKBUILD)
    install(TARGETS sluice-python sluice-vectors LIBRARY DESTINATION sluice)
    install(TARGETS sluice-cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
    install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/sluice-dynamatic DESTINATION ${SKBUILD_SCRIPTS_DIR})
    install(TARGETS sluice-vectors LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}/sluice)
endif()
