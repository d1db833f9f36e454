find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name parts service)
  add_executable(forward_${name}_test ${name}_test.c)
  target_link_libraries(forward_${name}_test PRIVATE sleet_cli_forward PkgConfig::CMOCKA)
  add_test(NAME forward_${name} COMMAND forward_${name}_test)
  set_tests_properties(forward_${name} PROPERTIES LABELS cli TIMEOUT 120)
endforeach()
target_link_options(forward_service_test PRIVATE -Wl,--wrap=sleet_post_send)

add_executable(forward_mock_node mock_node.c)
target_link_libraries(forward_mock_node PRIVATE sleet_cli_node)
target_link_options(forward_mock_node PRIVATE -Wl,--wrap=getaddrinfo)

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  MOCK_NODE=$<TARGET_FILE:forward_mock_node>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli)
foreach(name streams failures clients)
  add_test(NAME forward_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(forward_${name} PROPERTIES LABELS cli TIMEOUT 300 ENVIRONMENT "${environment}")
endforeach()
