add_library(relay_bench STATIC bench.c ../unit/bytes.c)
target_link_libraries(relay_bench PUBLIC sleet_cli_node PkgConfig::CMOCKA)
target_include_directories(relay_bench PUBLIC ../unit)
foreach(name policy config forward reply)
  add_executable(relay_${name}_test ${name}_test.c)
  target_link_libraries(relay_${name}_test PRIVATE relay_bench)
  add_test(NAME relay_${name} COMMAND relay_${name}_test)
  set_tests_properties(relay_${name} PROPERTIES LABELS unit TIMEOUT 60)
endforeach()

add_python_test(cli_node cli test_node)
add_python_test(lab_relays lab test_lab)
set_tests_properties(cli_node lab_relays PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")

add_test(NAME lab_mpi_via COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-mpi $<TARGET_FILE_DIR:sleet-fi>
         $<TARGET_FILE:sleet_command> $<TARGET_FILE:mpi_checks>)
set_tests_properties(lab_mpi_via PROPERTIES LABELS lab SKIP_RETURN_CODE 77 TIMEOUT 240)
