file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_auto STATIC ${sources})
target_link_libraries(sleet_cli_auto PUBLIC sleet_cli_common sleet_overlay)
