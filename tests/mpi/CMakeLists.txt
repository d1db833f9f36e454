pkg_check_modules(OPEN_MPI REQUIRED IMPORTED_TARGET ompi-c)

add_executable(mpi_checks checks.c collectives.c matching.c process.c)
target_link_libraries(mpi_checks PRIVATE PkgConfig::OPEN_MPI)
add_dependencies(mpi_checks sleet-fi)

function(add_mpi_test name label script)
  add_test(NAME ${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE_DIR:sleet-fi> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 240)
endfunction()

# Each check of the table in checks.c is a test of its own.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checks.c)
file(STRINGS checks.c rows REGEX "^    CHECK\\(")
foreach(row ${rows})
  string(REGEX REPLACE ".*\\(([a-z_]+)\\).*" "\\1" check "${row}")
  add_mpi_test(mpi_${check} mpi run-checks loopback $<TARGET_FILE:mpi_checks> ${check})
endforeach()

add_mpi_test(lab_mpi_checks lab run-checks lossy-lab $<TARGET_FILE:mpi_checks> all)

# A program that was built without a sanitizer cannot load a provider that has one.
if(NOT SLEET_SANITIZE)
  add_mpi_test(lab_mpi_hpcc lab run-hpcc)
endif()
