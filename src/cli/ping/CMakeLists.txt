file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_ping STATIC ${sources})
target_link_libraries(sleet_cli_ping PUBLIC sleet_cli_auto)
