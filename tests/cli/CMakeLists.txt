foreach(name parts tenant_list)
  add_executable(cli_${name}_test ${name}_test.c)
  target_link_libraries(cli_${name}_test PRIVATE sleet_cli_perf PkgConfig::CMOCKA)
  add_test(NAME cli_${name} COMMAND cli_${name}_test)
  set_tests_properties(cli_${name} PROPERTIES LABELS cli)
endforeach()

add_executable(cli_scripted_peer scripted_peer.c)
target_link_libraries(cli_scripted_peer PRIVATE sleet_cli_perf)

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  SCRIPTED_PEER=$<TARGET_FILE:cli_scripted_peer>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab)
foreach(name command_line measuring serving bad_peers remote_memory tenants huge_message)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES LABELS cli TIMEOUT 300 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(cli_huge_message PROPERTIES RUN_SERIAL TRUE
                     SKIP_REGULAR_EXPRESSION "OK \\(skipped")
