foreach(name dcqcn faults incast parts permutation)
  add_executable(experiment_${name}_test ${name}_test.c)
  # cmocka passes every case a state, which none of these needs.
  target_compile_options(experiment_${name}_test PRIVATE -Wno-unused-parameter)
  target_link_libraries(experiment_${name}_test PRIVATE sleet_sim PkgConfig::CMOCKA)
  add_test(NAME experiment_${name} COMMAND experiment_${name}_test)
  set_tests_properties(experiment_${name} PROPERTIES LABELS sim TIMEOUT 600)
endforeach()

add_python_test(cli_sim cli test_command)
