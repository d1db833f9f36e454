add_executable(pool_test library_test.c)
target_link_libraries(pool_test PRIVATE sleet_static PkgConfig::CMOCKA)

foreach(name values failures)
  add_python_test(pool_${name} cli test_${name} POOL_TEST=$<TARGET_FILE:pool_test>)
endforeach()

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  POOL_TEST=$<TARGET_FILE:pool_test>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/lab)
add_test(NAME lab_pool COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/lossy.py)
set_tests_properties(lab_pool PROPERTIES
  LABELS lab SKIP_RETURN_CODE 77 TIMEOUT 120 ENVIRONMENT "${environment}")
