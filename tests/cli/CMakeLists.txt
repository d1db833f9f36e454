foreach(name parts tenant_list)
  add_executable(cli_${name}_test ${name}_test.c)
  target_link_libraries(cli_${name}_test PRIVATE sleet_cli_perf PkgConfig::CMOCKA)
  add_test(NAME cli_${name} COMMAND cli_${name}_test)
  set_tests_properties(cli_${name} PROPERTIES LABELS cli)
endforeach()

add_executable(cli_scripted_peer scripted_peer.c)
target_link_libraries(cli_scripted_peer PRIVATE sleet_cli_perf)

foreach(name command_line subcommands measuring serving bad_peers remote_memory tenants huge_message)
  add_python_test(cli_${name} cli test_${name} SCRIPTED_PEER=$<TARGET_FILE:cli_scripted_peer>)
endforeach()
set_tests_properties(cli_huge_message PROPERTIES RUN_SERIAL TRUE
                     SKIP_REGULAR_EXPRESSION "OK \\(skipped")
