find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(cli_parts_test parts_test.c)
target_link_libraries(cli_parts_test PRIVATE sleet_cli_perf PkgConfig::CMOCKA)
add_test(NAME cli_parts COMMAND cli_parts_test)
set_tests_properties(cli_parts PROPERTIES LABELS cli)

add_executable(cli_scripted_peer scripted_peer.c)
target_link_libraries(cli_scripted_peer PRIVATE sleet_cli_perf)

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  SCRIPTED_PEER=$<TARGET_FILE:cli_scripted_peer>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab)
foreach(name command_line measuring serving bad_peers huge_message)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES LABELS cli TIMEOUT 300 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(cli_huge_message PROPERTIES RUN_SERIAL TRUE
                     SKIP_REGULAR_EXPRESSION "OK \\(skipped")
