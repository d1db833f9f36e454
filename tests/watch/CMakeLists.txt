add_executable(watch_test watch_test.c)
target_link_libraries(watch_test PRIVATE sleet_cli_watch sleet_cli_node api_support)
add_test(NAME watch_parts COMMAND watch_test)
set_tests_properties(watch_parts PROPERTIES LABELS api TIMEOUT 300)

foreach(name viewers metrics)
  add_python_test(cli_${name} cli test_${name})
endforeach()
