add_library(api_sweep OBJECT sweep.c)
target_link_libraries(api_sweep PUBLIC api_support OpenSSL::Crypto)

foreach(part library provider)
  add_executable(api_sweep_${part} ${part}_test.c)
  target_link_libraries(api_sweep_${part} PRIVATE api_sweep api_support sleet_shared)
  set_target_properties(api_sweep_${part} PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME api_sweep_${part} COMMAND api_sweep_${part})
  set_tests_properties(api_sweep_${part} PROPERTIES LABELS api TIMEOUT 300)
endforeach()

target_link_libraries(api_sweep_provider PRIVATE PkgConfig::LIBFABRIC)
target_compile_definitions(api_sweep_provider PRIVATE PROVIDER_FOLDER="$<TARGET_FILE_DIR:sleet-fi>")
add_dependencies(api_sweep_provider sleet-fi)
