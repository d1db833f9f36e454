# The test `install` makes a build of its own, so it would be the same test in these builds.
if(CMAKE_CROSSCOMPILING OR SLEET_SANITIZE)
  return()
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check)
set_tests_properties(install PROPERTIES LABELS install TIMEOUT 900 PROCESSORS 2 SKIP_RETURN_CODE 77)

add_test(NAME install_completion
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion $<TARGET_FILE:sleet_command>)
set_tests_properties(install_completion PROPERTIES LABELS install TIMEOUT 120)
