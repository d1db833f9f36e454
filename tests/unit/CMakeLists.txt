add_library(unit_support STATIC bytes.c transport/exchange.c transport/pair.c transport/relayed.c)
target_include_directories(unit_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_support PUBLIC sleet_static PkgConfig::CMOCKA)

# FOLDER/NAME_test.c tests src/FOLDER/NAME.c.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_test\\.c" "unit_\\1" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 120)
endforeach()

# These stand in for the resolver and for a host with many interfaces.
target_link_options(unit_resolve PRIVATE -Wl,--wrap=getaddrinfo,--wrap=freeaddrinfo)
target_link_options(unit_placement PRIVATE
                    -Wl,--wrap=getifaddrs,--wrap=freeifaddrs,--wrap=ioctl,--wrap=fopen)

add_test(NAME unit_structure
         COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/structure.py ${CMAKE_NM}
                 $<TARGET_FILE:sleet_shared> $<TARGET_OBJECTS:sleet_core>
         COMMAND_EXPAND_LISTS)
set_tests_properties(unit_structure PROPERTIES LABELS unit TIMEOUT 120)
