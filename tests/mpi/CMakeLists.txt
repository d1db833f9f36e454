pkg_check_modules(OPEN_MPI REQUIRED IMPORTED_TARGET ompi-c)

add_executable(mpi_checks
  atomics.c checks.c collectives.c epochs.c matching.c process.c threads.c window.c)
target_link_libraries(mpi_checks PRIVATE PkgConfig::OPEN_MPI Threads::Threads)
add_dependencies(mpi_checks sleet-fi sleet_command)

function(add_mpi_test name label script)
  add_test(NAME ${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE_DIR:sleet-fi> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 240)
endfunction()

function(add_mpi_checks name label place)
  add_mpi_test(${name} ${label} run-checks ${place} $<TARGET_FILE:mpi_checks> ${ARGN})
endfunction()

# Each check of messages in the table in checks.c is a test of its own.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checks.c)
file(STRINGS checks.c rows REGEX "^    CHECK\\(messages, ")
foreach(row ${rows})
  string(REGEX REPLACE ".*, ([a-z_]+)\\).*" "\\1" check "${row}")
  add_mpi_checks(mpi_${check} mpi loopback ${check})
endforeach()
add_mpi_checks(mpi_shared_memory mpi one-host messages)

add_mpi_checks(lab_mpi_checks lab lossy-lab messages)
add_mpi_checks(lab_mpi_windows lab lossy-lab windows)
add_mpi_checks(lab_mpi_threads lab lossy-lab threads)
add_mpi_checks(lab_mpi_mixed lab mixed-lab any_source probe collectives)
add_mpi_checks(lab_mpi_key lab keyed-lab any_source probe windows)

# A program that was built without a sanitizer cannot load a provider that has one.
if(NOT SLEET_SANITIZE)
  add_mpi_test(lab_mpi_hpcc lab run-hpcc)
  set_tests_properties(lab_mpi_hpcc PROPERTIES TIMEOUT 480 ENVIRONMENT JOB_LIMIT_S=440)
endif()
