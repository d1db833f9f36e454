add_library(group_test_support STATIC model.c stage.c)
target_link_libraries(group_test_support PUBLIC sleet_sim)

add_executable(group_chaos chaos.c)
target_link_libraries(group_chaos PRIVATE group_test_support)
add_test(NAME group_chaos COMMAND group_chaos 1 60)

add_executable(group_test main.c api_test.c hostile_test.c join_test.c ../unit/bytes.c)
target_include_directories(group_test PRIVATE ../unit)
target_link_libraries(group_test PRIVATE group_test_support PkgConfig::CMOCKA)
add_test(NAME group_library COMMAND group_test)

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  TRAIN=$<TARGET_FILE:train>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli)
add_test(NAME group_commands COMMAND Python3::Interpreter -B -m unittest -v test_commands
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(group_commands PROPERTIES ENVIRONMENT "${environment}")
set_tests_properties(group_chaos group_library group_commands PROPERTIES LABELS group TIMEOUT 300)
