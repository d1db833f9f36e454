pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(LIBEVENT REQUIRED IMPORTED_TARGET libevent_core)
pkg_check_modules(LIBEVENT_HTTP REQUIRED IMPORTED_TARGET libevent_extra)

# Makes the library sleet_cli_FOLDER of a folder's sources, so that the tests can call them.
function(add_command_part folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(sleet_cli_${folder} STATIC ${sources})
  target_link_libraries(sleet_cli_${folder} PUBLIC sleet_cli_common ${ARGN})
endfunction()

# What every subcommand may use.
set(own_sources keygen.c main.c)
file(GLOB common_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM common_sources ${own_sources})
add_library(sleet_cli_common STATIC ${common_sources})
target_link_libraries(sleet_cli_common PUBLIC sleet_static PkgConfig::JANSSON PkgConfig::INIH)

add_command_part(auto sleet_overlay)
add_command_part(memory sleet_cli_auto)
add_command_part(perf sleet_cli_auto)
add_command_part(ping sleet_cli_auto)
add_command_part(sim sleet_sim)
add_command_part(watch)

add_subdirectory(run)

# libfabric is loaded only for its check, so that the command starts without it.
add_command_part(doctor sleet_cli_run sleet_overlay ${CMAKE_DL_LIBS})
target_include_directories(sleet_cli_doctor PRIVATE ${LIBFABRIC_INCLUDE_DIRS})

add_command_part(node sleet_cli_auto sleet_cli_forward sleet_relay PkgConfig::LIBEVENT_HTTP
                 ${CMAKE_DL_LIBS})
file(GLOB service_sources CONFIGURE_DEPENDS memory_service/*.c)
target_sources(sleet_cli_node PRIVATE ${service_sources})

# The service asks the node that hosts it for the policy.
add_command_part(forward sleet_cli_auto PkgConfig::LIBEVENT)
target_link_libraries(sleet_cli_forward INTERFACE sleet_cli_node)

add_executable(sleet_command ${own_sources})
set_target_properties(sleet_command PROPERTIES OUTPUT_NAME sleet)
target_link_libraries(sleet_command PRIVATE sleet_cli_doctor sleet_cli_memory sleet_cli_node
                      sleet_cli_perf sleet_cli_ping sleet_cli_run sleet_cli_sim sleet_cli_watch)
install(TARGETS sleet_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
