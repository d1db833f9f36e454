file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_watch STATIC ${sources})
target_link_libraries(sleet_cli_watch PUBLIC sleet_cli_common)
