pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB overlay_sources CONFIGURE_DEPENDS *.c directory/*.c measure/*.c)

add_library(sleet_overlay STATIC ${overlay_sources})
target_link_libraries(sleet_overlay
  PUBLIC sleet_relay PkgConfig::CURL PkgConfig::JANSSON m)

add_subdirectory(relay)
