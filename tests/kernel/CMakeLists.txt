add_executable(kernel_test checks.c kernel_test.c oracle.c)
target_link_libraries(kernel_test PRIVATE unit_support m)
add_test(NAME unit_kernel COMMAND kernel_test)
set_tests_properties(unit_kernel PROPERTIES LABELS unit TIMEOUT 120)

# lab/compare builds its own, since it needs no tests.
add_executable(arithmetic EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/lab/arithmetic.c)
target_link_libraries(arithmetic PRIVATE sleet_static)
