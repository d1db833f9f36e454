find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(overlay_parts parts_test.c)
add_executable(overlay_scout scout_test.c world.c)
foreach(name overlay_parts overlay_scout)
  target_link_libraries(${name} PRIVATE unit_support sleet_overlay)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 120)
endforeach()

set(environment
  SLEET=$<TARGET_FILE:sleet_command>
  PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli)
foreach(name ping auto etcd lab)
  add_test(NAME overlay_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(overlay_${name} PROPERTIES LABELS cli TIMEOUT 300
                       ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(overlay_lab PROPERTIES LABELS lab)
set_tests_properties(overlay_etcd overlay_lab PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
