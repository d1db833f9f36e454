pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

# What every subcommand may use. It is a library so that the tests can call it.
add_library(sleet_cli_common STATIC
  addends.c
  destination.c failure.c flags.c histogram.c ini_file.c interrupt.c json_line.c tenant_list.c tenants.c units.c)
target_include_directories(sleet_cli_common
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sleet_cli_common PUBLIC sleet_static PkgConfig::JANSSON PkgConfig::INIH)

add_library(sleet_cli_perf STATIC
  perf/allreduce.c perf/members.c
  perf/announce.c perf/client.c perf/command.c perf/completions.c perf/load.c perf/pattern.c
  perf/places.c perf/protocol.c perf/report.c perf/server.c perf/session.c)
target_link_libraries(sleet_cli_perf PUBLIC sleet_cli_auto)

add_library(sleet_cli_sim STATIC
  sim/allreduce.c
  sim/command.c sim/plan.c sim/plan_faults.c sim/plan_memory.c sim/plan_runs.c sim/progress.c
  sim/report.c sim/report_json.c sim/session.c sim/values.c)
target_link_libraries(sleet_cli_sim PUBLIC sleet_cli_common sleet_sim)

add_subdirectory(../overlay/relay relay)
add_subdirectory(forward)
file(GLOB node_sources CONFIGURE_DEPENDS node/*.c memory_service/*.c)
add_library(sleet_cli_node STATIC ${node_sources})
target_link_libraries(sleet_cli_node PRIVATE ${CMAKE_DL_LIBS})
pkg_check_modules(LIBEVENT_HTTP REQUIRED IMPORTED_TARGET libevent_extra)
target_link_libraries(sleet_cli_node PUBLIC PkgConfig::LIBEVENT_HTTP)
target_link_libraries(sleet_cli_node PUBLIC sleet_cli_auto sleet_cli_common sleet_cli_forward sleet_relay)

add_subdirectory(auto)
add_subdirectory(memory)
add_subdirectory(ping)
add_subdirectory(watch)

add_executable(sleet_command keygen.c main.c)
set_target_properties(sleet_command PROPERTIES OUTPUT_NAME sleet)
target_link_libraries(sleet_command PRIVATE sleet_cli_node sleet_cli_perf sleet_cli_ping sleet_cli_sim)
target_link_libraries(sleet_command PRIVATE sleet_cli_watch)
add_subdirectory(run)
target_link_libraries(sleet_command PRIVATE sleet_cli_memory)
add_subdirectory(doctor)
install(TARGETS sleet_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
