add_library(provider_harness STATIC harness.c fixtures.c)
target_compile_definitions(provider_harness PRIVATE PROVIDER_FOLDER="$<TARGET_FILE_DIR:sleet-fi>")
target_include_directories(provider_harness PUBLIC ${PROJECT_SOURCE_DIR}/include)
# cmocka passes every case a state, which few need.
target_compile_options(provider_harness PUBLIC -Wno-unused-parameter)
target_link_libraries(provider_harness PUBLIC PkgConfig::LIBFABRIC PkgConfig::CMOCKA
                                              Threads::Threads)
add_dependencies(provider_harness sleet-fi)

foreach(name addresses atomics counters events failures hints lists matching objects process queues
             receives regions rma settings threads transfers waits)
  add_executable(provider_${name}_test ${name}_test.c)
  target_link_libraries(provider_${name}_test PRIVATE provider_harness)
  add_test(NAME provider_${name} COMMAND ${APART} $<TARGET_FILE:provider_${name}_test>)
  set_tests_properties(provider_${name} PROPERTIES LABELS provider TIMEOUT 120
                       ENVIRONMENT SLEET_SHARED_MEMORY=off)
endforeach()

# It makes its own keys.
target_link_libraries(provider_settings_test PRIVATE sleet_static)

# Those that move data or sleep run again as ranks on one host do.
foreach(name atomics counters lists matching process queues receives rma threads transfers waits)
  add_test(NAME provider_${name}_shared COMMAND ${APART} $<TARGET_FILE:provider_${name}_test>)
  set_tests_properties(provider_${name}_shared PROPERTIES LABELS provider TIMEOUT 120
                       ENVIRONMENT SLEET_SHARED_MEMORY=on)
endforeach()

add_test(NAME provider_exports
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports $<TARGET_FILE:sleet-fi>)
set_tests_properties(provider_exports PROPERTIES LABELS provider)

# A program that was built without a sanitizer cannot load a provider that has one.
if(NOT SLEET_SANITIZE)
  foreach(mode msg tagged)
    add_test(NAME provider_pingpong_${mode}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pingpong $<TARGET_FILE_DIR:sleet-fi> ${mode})
    set_tests_properties(provider_pingpong_${mode} PROPERTIES LABELS provider TIMEOUT 120)
  endforeach()
endif()
