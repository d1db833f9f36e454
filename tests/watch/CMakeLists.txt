add_executable(watch_test watch_test.c)
target_link_libraries(watch_test PRIVATE sleet_cli_watch sleet_cli_node api_support)
add_test(NAME watch_parts COMMAND watch_test)
set_tests_properties(watch_parts PROPERTIES LABELS api TIMEOUT 300)

foreach(name viewers metrics)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES LABELS cli TIMEOUT 240 ENVIRONMENT
    "SLEET=$<TARGET_FILE:sleet_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
