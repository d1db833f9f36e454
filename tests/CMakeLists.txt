pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# There are over a hundred programs here, and gold links each three times as fast.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold SLEET_HAS_GOLD)
if(SLEET_HAS_GOLD AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_link_options(-fuse-ld=gold)
endif()

set(APART ${CMAKE_CURRENT_SOURCE_DIR}/apart)

# Runs unittest modules of the calling folder. Further arguments are variables, as NAME=VALUE.
function(add_python_test name label modules)
  add_test(NAME ${name} COMMAND ${APART} ${Python3_EXECUTABLE} -B -m unittest -v ${modules}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_SOURCE_DIR})
  set(environment SLEET=$<TARGET_FILE:sleet_command> ${ARGN}
                  PYTHONPATH=${root}/lab:${root}/tests/cli:${root}/tests/lab)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
