add_subdirectory(chaos)
add_subdirectory(scenarios)
