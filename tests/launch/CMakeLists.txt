function(add_launch_test name label script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v)
  set(environment
    SLEET=$<TARGET_FILE:sleet_command>
    MPI_CHECKS=$<TARGET_FILE:mpi_checks>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/lab:${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment}")
endfunction()

add_launch_test(cli_run cli test_run.py)
add_launch_test(cli_doctor cli test_doctor.py)
add_launch_test(lab_doctor lab test_doctor_in_the_lab.py)
add_launch_test(lab_mpi_launchers lab test_launchers.py)
