# These use only the public header, and only loopback addresses.
foreach(program echo_server clients)
  add_executable(api_${program} ${program}.c)
  target_link_libraries(api_${program} PRIVATE sleet_shared Threads::Threads)
endforeach()

add_library(api_support STATIC support.c process_support.c remote_support.c)
target_compile_definitions(api_support PUBLIC ECHO_SERVER="$<TARGET_FILE:api_echo_server>"
                                              CLIENTS_PROGRAM="$<TARGET_FILE:api_clients>")
add_dependencies(api_support api_echo_server api_clients)
target_include_directories(api_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(api_support PUBLIC PkgConfig::CMOCKA Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source ${sources})
  string(REGEX REPLACE "(.*)_test\\.c" "api_\\1" name ${source})
  add_executable(${name} ${source})
  # The linker can replace the kernel's calls only in code that it links, and a stranger must know
  # where to knock.
  target_link_libraries(${name} PRIVATE api_support
                        $<IF:$<IN_LIST:${name},api_refusals$<SEMICOLON>api_strangers>,sleet_static,sleet_shared>)
  add_test(NAME ${name} COMMAND ${APART} $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES LABELS api TIMEOUT 300)
endforeach()

target_link_options(api_refusals PRIVATE
                    -Wl,--wrap=sendmsg,--wrap=sendmmsg,--wrap=setsockopt,--wrap=pthread_create)
target_compile_definitions(api_tables PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs/api.md"
                           VERSION="${PROJECT_VERSION}")

add_test(NAME api_hello COMMAND hello)
set_tests_properties(api_hello PROPERTIES LABELS api TIMEOUT 60 ENVIRONMENT SLEET_INTERFACE=lo)

# It replaces malloc(), which ThreadSanitizer does not allow.
if(NOT SLEET_SANITIZE MATCHES thread)
  add_subdirectory(sweep)
endif()
