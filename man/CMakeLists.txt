# The pages are made by running the command, which a cross build cannot do.
if(CMAKE_CROSSCOMPILING OR SLEET_SANITIZE)
  return()
endif()

find_program(SCDOC scdoc)
if(NOT SCDOC)
  set(notice "The manual pages are left out, because scdoc is not installed. All else works without it.")
  add_custom_target(manual ALL COMMAND ${CMAKE_COMMAND} -E echo "${notice}" VERBATIM)
  install(CODE "message(NOTICE \"${notice}\")")
  return()
endif()

set(pages ${CMAKE_CURRENT_BINARY_DIR}/pages)
file(GLOB sources CONFIGURE_DEPENDS *.scd *.awk ../include/sleet/*.h)
add_custom_command(OUTPUT ${pages}/man1/sleet.1
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generate $<TARGET_FILE:sleet_command> ${SCDOC} ${pages}
  DEPENDS sleet_command generate ../docs/command.md ../docs/install.md ../docs/node.md ${sources}
  COMMENT "Making the manual pages"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${pages}/man1/sleet.1)
install(DIRECTORY ${pages}/ TYPE MAN)
