add_executable(wireshark_traffic traffic.c)
target_link_libraries(wireshark_traffic PRIVATE sleet_shared)

add_test(NAME lab_wireshark
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/isolated ${Python3_EXECUTABLE} -B -m unittest -v
                 test_dissector
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment SLEET=$<TARGET_FILE:sleet_command> TRAFFIC=$<TARGET_FILE:wireshark_traffic>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli)
set_tests_properties(lab_wireshark PROPERTIES LABELS lab TIMEOUT 240 SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment}")
