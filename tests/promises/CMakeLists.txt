file(GLOB sources CONFIGURE_DEPENDS formats/*.c)
add_executable(promises_formats ${sources})
target_link_libraries(promises_formats PRIVATE unit_support sleet_cli_node sleet_cli_perf)

# The interface and the names are the same in every build, and Python cannot load a sanitized one.
set(parts formats)
if(NOT SLEET_SANITIZE)
  list(APPEND parts abi names)
endif()
if(CMAKE_CROSSCOMPILING)
  set(parts)
endif()
foreach(part ${parts})
  add_test(NAME promises_${part} COMMAND Python3::Interpreter -B -m unittest -v test_${part}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(promises_${part} PROPERTIES LABELS promises TIMEOUT 300
                       ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/lab")
endforeach()
