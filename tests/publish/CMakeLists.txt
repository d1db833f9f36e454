if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME publish COMMAND Python3::Interpreter -B -m unittest -v test_publish
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(publish PROPERTIES LABELS cli TIMEOUT 120
    ENVIRONMENT "SLEET=$<TARGET_FILE:sleet_command>;PYTHONPATH=${PROJECT_SOURCE_DIR}/lab")
endif()
