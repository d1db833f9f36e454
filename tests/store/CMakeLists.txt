add_executable(store_test bench.c disk.c files_test.c rules_test.c ../unit/bytes.c)
target_include_directories(store_test PRIVATE ../unit)
target_compile_definitions(store_test PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(store_test PRIVATE sleet_static PkgConfig::CMOCKA)
add_test(NAME store COMMAND store_test)
set_tests_properties(store PROPERTIES LABELS unit TIMEOUT 120)

add_executable(store_client client.c ../unit/bytes.c)
target_include_directories(store_client PRIVATE ../unit)
target_link_libraries(store_client PRIVATE sleet_static PkgConfig::CMOCKA)

add_python_test(memory_service cli "test_nodes;test_plugins"
  CLIENT=$<TARGET_FILE:store_client>
  LIBRARY=$<TARGET_FILE:sleet_shared>
  TOP_K=$<TARGET_FILE:top_k>
  TOP_K_CLIENT=$<TARGET_FILE:top_k_client>)
