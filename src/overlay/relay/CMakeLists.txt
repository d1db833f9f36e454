file(GLOB relay_sources CONFIGURE_DEPENDS *.c)
add_library(sleet_relay STATIC ${relay_sources})
target_link_libraries(sleet_relay PUBLIC sleet_static)
