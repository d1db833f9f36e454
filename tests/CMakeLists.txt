pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# There are over a hundred programs here, and gold links each three times as fast.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold SLEET_HAS_GOLD)
if(SLEET_HAS_GOLD AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_link_options(-fuse-ld=gold)
endif()

foreach(part unit congestion sim experiment api provider cli mpi install fuzz relay forward overlay lab)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
