file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_doctor STATIC ${sources})
# libfabric is loaded only for its check, so that the command starts without it.
target_include_directories(sleet_cli_doctor PRIVATE ${LIBFABRIC_INCLUDE_DIRS})
target_link_libraries(sleet_cli_doctor PUBLIC sleet_cli_run sleet_overlay ${CMAKE_DL_LIBS})
target_link_libraries(sleet_command PRIVATE sleet_cli_doctor)
