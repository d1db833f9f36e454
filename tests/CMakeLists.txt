pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(part unit congestion sim experiment api provider cli mpi install fuzz relay forward overlay lab)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
