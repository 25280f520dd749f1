file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(REMOVE_ITEM sources ${cli_sources})

if(SLUICE_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
    find_package(asmjit CONFIG QUIET)
endif()
if(SLUICE_NATIVE AND asmjit_FOUND)
    # asmjit has no releases, and changes its interface. These are the names that the back ends use.
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
    set(CMAKE_REQUIRED_INCLUDES ${CMAKE_CURRENT_SOURCE_DIR})
    check_cxx_source_compiles([[
        #include "engine/native/assembler.h"
        using namespace asmjit;
        int main() {
            CodeHolder holder;
            holder.set_error_handler(nullptr);
            x86::Assembler a(&holder);
            a.j(x86::reverse_cond(x86::negate_cond(x86::CondCode::kE)), a.new_label());
            a.movq(x86::xmm(0), x86::gpq(0));
            a64::Assembler(&holder).b(arm::CondCode::kEQ, Label());
            return a.buffer_data() ? x86::Inst::cmovcc_from_cond(x86::CondCode::kE) : VirtMem::info().page_size;
        }]] SLUICE_ASMJIT_FITS)
    unset(CMAKE_REQUIRED_LIBRARIES)
    unset(CMAKE_REQUIRED_INCLUDES)
    if(NOT SLUICE_ASMJIT_FITS)
        message(WARNING "The asmjit in ${asmjit_DIR} has another interface, so there will be no native code")
    endif()
endif()
if(SLUICE_NATIVE AND asmjit_FOUND AND SLUICE_ASMJIT_FITS)
    set(SLUICE_HAS_NATIVE TRUE)
    list(FILTER sources EXCLUDE REGEX "engine/native/absent.cpp$")
else()
    message(STATUS "Building without native code")
    set(SLUICE_HAS_NATIVE FALSE)
    list(FILTER sources EXCLUDE REGEX "engine/native/")
    list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/engine/native/absent.cpp)
endif()
set(SLUICE_HAS_NATIVE ${SLUICE_HAS_NATIVE} PARENT_SCOPE)

# What the library and its tests need to use its own headers.
add_library(sluice-internals INTERFACE)
target_include_directories(sluice-internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sluice-internals INTERFACE fmt::fmt-header-only Boost::headers nlohmann_json::nlohmann_json)

add_library(sluice STATIC ${sources})
add_library(sluice::sluice ALIAS sluice)
target_compile_features(sluice PUBLIC cxx_std_20)
target_include_directories(sluice PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Those are only headers, so users of the installed library need none of them.
target_link_libraries(sluice PRIVATE $<BUILD_INTERFACE:sluice-internals>)
target_link_options(sluice INTERFACE -pthread)
if(SLUICE_HAS_NATIVE)
    target_link_libraries(sluice PRIVATE asmjit::asmjit)
    # Its objects refer to each other directly, so a shared library must keep their names to itself.
    target_link_options(sluice INTERFACE LINKER:--exclude-libs,libasmjit.a)
endif()
sluice_build_by_folder(sluice)

# A page is one file, so its modules become one script.
file(GLOB page_files CONFIGURE_DEPENDS report/page/*.css report/page/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file ${page_files})
    get_filename_component(extension ${file} LAST_EXT)
    file(READ ${file} text)
    string(REGEX REPLACE "\n(import [^\n]*|export )" "\n" text "${text}")
    string(REPLACE "." "page_" name ${extension})
    string(APPEND ${name} "${text}")
endforeach()
configure_file(report/page/page_assets.h.in generated/page_assets.h @ONLY)
target_include_directories(sluice PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB_RECURSE layered CONFIGURE_DEPENDS *.cpp *.h ../models/*.cpp ../models/*.h ../include/*.h)
set(layers ${PROJECT_SOURCE_DIR}/scripts/layers.cmake)
add_custom_command(OUTPUT layers.checked DEPENDS ${layered} ${layers} COMMENT "Checking what each folder includes"
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${layers}
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
add_custom_target(sluice-layers DEPENDS layers.checked)
add_dependencies(sluice sluice-layers)

if(NOT SLUICE_PROGRAM)
    return()
endif()

find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
add_executable(sluice-cli ${cli_sources})
set_target_properties(sluice-cli PROPERTIES OUTPUT_NAME sluice)
target_compile_definitions(sluice-cli PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice-cli PRIVATE sluice-models CLI11::CLI11 spdlog::spdlog_header_only nlohmann_json::nlohmann_json)
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize") # loading shared libraries would take longer than a short simulation
    target_link_options(sluice-cli PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()
# The debugger's line editor is linked statically where that is possible, for the same reason.
find_path(SLUICE_EDIT_INCLUDE histedit.h REQUIRED)
find_library(SLUICE_EDIT NAMES libedit.a edit REQUIRED)
target_include_directories(sluice-cli SYSTEM PRIVATE ${SLUICE_EDIT_INCLUDE})
target_link_libraries(sluice-cli PRIVATE ${SLUICE_EDIT})
foreach(name tinfo bsd md)
    find_library(SLUICE_EDIT_${name} NAMES lib${name}.a)
    if(SLUICE_EDIT MATCHES "\\.a$" AND SLUICE_EDIT_${name})
        target_link_libraries(sluice-cli PRIVATE ${SLUICE_EDIT_${name}})
    endif()
endforeach()
sluice_build_by_folder(sluice-cli)

foreach(script sluice-dynamatic sluice-simulate.sh)
    configure_file(${PROJECT_SOURCE_DIR}/scripts/${script} ${PROJECT_BINARY_DIR} COPYONLY)
endforeach()
if(NOT CMAKE_CROSSCOMPILING) # the program writes its own manual page
    add_custom_command(TARGET sluice-cli POST_BUILD
        COMMAND sluice-cli --man > ${PROJECT_BINARY_DIR}/sluice.1
        BYPRODUCTS ${PROJECT_BINARY_DIR}/sluice.1)
endif()
