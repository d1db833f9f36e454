foreach(name dcqcn timely)
  add_executable(congestion_${name}_test ${name}_test.c)
  # cmocka passes every case a state, which none of these needs.
  target_compile_options(congestion_${name}_test PRIVATE -Wno-unused-parameter)
  target_link_libraries(congestion_${name}_test PRIVATE sleet_static PkgConfig::CMOCKA m)
  add_test(NAME congestion_${name} COMMAND congestion_${name}_test)
  set_tests_properties(congestion_${name} PROPERTIES LABELS unit TIMEOUT 60)
endforeach()
