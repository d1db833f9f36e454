add_library(group_test_support STATIC model.c stage.c)
target_link_libraries(group_test_support PUBLIC sleet_sim)

add_executable(group_chaos chaos.c)
target_link_libraries(group_chaos PRIVATE group_test_support)
add_test(NAME group_chaos COMMAND group_chaos 1 60)

add_executable(group_test main.c api_test.c hostile_test.c join_test.c ../unit/bytes.c)
target_include_directories(group_test PRIVATE ../unit)
target_link_libraries(group_test PRIVATE group_test_support PkgConfig::CMOCKA)
add_test(NAME group_library COMMAND group_test)
set_tests_properties(group_chaos group_library PROPERTIES LABELS group TIMEOUT 300)

add_python_test(group_commands group test_commands TRAIN=$<TARGET_FILE:train>)
