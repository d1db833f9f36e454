pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# There are over a hundred programs here, and gold links each three times as fast.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold SLEET_HAS_GOLD)
if(SLEET_HAS_GOLD AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_link_options(-fuse-ld=gold)
endif()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
