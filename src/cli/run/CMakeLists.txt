add_library(sleet_cli_run STATIC command.c environment.c installation.c open_mpi.c supervise.c
  variables.c)
target_link_libraries(sleet_cli_run PUBLIC sleet_cli_common)

file(RELATIVE_PATH installed_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/sleet)
set_source_files_properties(installation.c PROPERTIES
  COMPILE_DEFINITIONS INSTALLED_FOLDER="${installed_folder}")

# It starts before every rank of Open MPI, so it needs only libc. It lives beside the provider.
add_executable(sleet-rank rank.c open_mpi.c variables.c ../failure.c ../text.c)
target_include_directories(sleet-rank PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(sleet-rank PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(sleet-fi sleet-rank)
install(TARGETS sleet-rank RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/sleet)
