file(GLOB_RECURSE sim_sources CONFIGURE_DEPENDS *.c)

add_library(sleet_sim STATIC ${sim_sources})
target_link_libraries(sleet_sim PUBLIC sleet_static m)
