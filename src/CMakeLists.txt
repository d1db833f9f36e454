# The core does no I/O, and a test holds it to that.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.c wire/*.c congestion/*.c transport/*.c ops/*.c)
file(GLOB system_sources CONFIGURE_DEPENDS io/*.c endpoint/*.c)
file(GLOB_RECURSE memory_sources CONFIGURE_DEPENDS memory/*.c)

add_library(sleet_core OBJECT ${core_sources})
add_library(sleet_system OBJECT ${system_sources} ${memory_sources})
foreach(part sleet_core sleet_system)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${part} PRIVATE OpenSSL::Crypto)
endforeach()
target_compile_definitions(sleet_system PRIVATE SLEET_VERSION="${PROJECT_VERSION}")
set(library_objects $<TARGET_OBJECTS:sleet_core> $<TARGET_OBJECTS:sleet_system>)

# For the command, the provider and the tests, which then need no library path to run.
add_library(sleet_static STATIC ${library_objects})
target_include_directories(sleet_static PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sleet_static PUBLIC OpenSSL::Crypto Threads::Threads)

add_library(sleet_shared SHARED ${library_objects})
target_include_directories(sleet_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(sleet_shared PRIVATE OpenSSL::Crypto Threads::Threads)
target_link_options(sleet_shared PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libsleet.map)
set_target_properties(sleet_shared PROPERTIES OUTPUT_NAME sleet EXPORT_NAME sleet
                      VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libsleet.map)

install(TARGETS sleet_shared EXPORT sleet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/sleet TYPE INCLUDE)

add_subdirectory(sim)
add_subdirectory(overlay)
add_subdirectory(provider)
add_subdirectory(cli)

foreach(target sleet_core sleet_system sleet_shared sleet-fi sleet_command)
  sleet_optimize_at_link_time(${target})
  target_link_options(${target} PRIVATE LINKER:-z,relro,-z,now)
endforeach()
