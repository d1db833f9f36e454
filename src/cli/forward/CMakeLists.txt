pkg_check_modules(LIBEVENT REQUIRED IMPORTED_TARGET libevent_core)

file(GLOB forward_sources CONFIGURE_DEPENDS *.c)
add_library(sleet_cli_forward STATIC ${forward_sources})
target_link_libraries(sleet_cli_forward PUBLIC sleet_cli_auto sleet_cli_common PkgConfig::LIBEVENT)
# The service asks the node that hosts it for the policy.
target_link_libraries(sleet_cli_forward INTERFACE sleet_cli_node)
