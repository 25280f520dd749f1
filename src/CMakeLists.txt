file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(REMOVE_ITEM sources ${cli_sources})

add_library(sluice-core STATIC ${sources})
target_include_directories(sluice-core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sluice-core PUBLIC fmt::fmt PRIVATE Boost::headers nlohmann_json::nlohmann_json)

add_executable(sluice-cli ${cli_sources})
set_target_properties(sluice-cli PROPERTIES OUTPUT_NAME sluice)
target_compile_definitions(sluice-cli PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice-cli PRIVATE sluice-models CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)

configure_file(${PROJECT_SOURCE_DIR}/scripts/sluice-dynamatic ${PROJECT_BINARY_DIR} COPYONLY)
include(GNUInstallDirs)
install(TARGETS sluice-cli)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/sluice-dynamatic TYPE BIN)
