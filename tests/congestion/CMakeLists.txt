foreach(name dcqcn delay timely)
  add_executable(congestion_${name}_test ${name}_test.c)
  # cmocka passes every case a state, which none of these needs.
  target_compile_options(congestion_${name}_test PRIVATE -Wno-unused-parameter)
  target_link_libraries(congestion_${name}_test PRIVATE sleet_static PkgConfig::CMOCKA m)
  add_test(NAME congestion_${name} COMMAND congestion_${name}_test)
  set_tests_properties(congestion_${name} PROPERTIES LABELS unit TIMEOUT 60)
endforeach()

foreach(name dcqcn_yields_to_marks dcqcn_survives_loss timely_yields_to_delay timely_survives_loss)
  add_test(NAME lab_${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/in_the_lab.py
                   $<TARGET_FILE:sleet_command> ${name})
  set_tests_properties(lab_${name} PROPERTIES LABELS lab SKIP_RETURN_CODE 77 TIMEOUT 120
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/lab)
endforeach()

add_executable(api_marks marks_test.c)
target_link_libraries(api_marks PRIVATE api_support sleet_static)
add_test(NAME api_marks COMMAND api_marks)
set_tests_properties(api_marks PROPERTIES LABELS api TIMEOUT 300)
