# What `cmake --install` and CPack deliver.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sluice)
install(TARGETS sluice EXPORT sluice INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT sluice NAMESPACE sluice:: FILE sluice-targets.cmake DESTINATION ${config_folder})
file(CONFIGURE OUTPUT package/sluice-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
if(@SLUICE_HAS_NATIVE@)
    find_dependency(asmjit CONFIG)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/sluice-targets.cmake)
]])
write_basic_package_version_file(package/sluice-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${config_folder})

if(SLUICE_PROGRAM)
    install(TARGETS sluice-cli)
    install(PROGRAMS scripts/sluice-dynamatic TYPE BIN)
    install(FILES ${PROJECT_BINARY_DIR}/sluice.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES README.md TYPE DOC)
    install(DIRECTORY docs examples TYPE DOC)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sluice project")
set(CPACK_PACKAGE_DESCRIPTION "It runs the .mlir files of CIRCT and Dynamatic, and explains hangs and slow loops.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
if(SLUICE_HAS_NATIVE) # for those who link the library
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libasmjit-dev")
endif()
set(CPACK_STRIP_FILES ON)
include(CPack)
