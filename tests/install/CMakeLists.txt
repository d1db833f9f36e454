add_test(NAME install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                 ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(install PROPERTIES LABELS install TIMEOUT 120
                     ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE=${CMAKE_COMMAND}")
