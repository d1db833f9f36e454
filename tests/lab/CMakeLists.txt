# Each test_ function of scenarios.py is a test of its own.
set(scenarios ${CMAKE_CURRENT_SOURCE_DIR}/scenarios.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scenarios})
file(STRINGS ${scenarios} definitions REGEX "^def test_")
foreach(definition ${definitions})
  string(REGEX REPLACE "^def test_([a-z0-9_]+).*" "\\1" name "${definition}")
  add_test(NAME lab_${name}
           COMMAND Python3::Interpreter -B ${scenarios} $<TARGET_FILE:sleet_command> ${name})
  set_tests_properties(lab_${name} PROPERTIES
    LABELS lab SKIP_RETURN_CODE 77 TIMEOUT 120 ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/lab)
endforeach()
