file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_memory STATIC ${sources})
target_link_libraries(sleet_cli_memory PUBLIC sleet_cli_auto)
