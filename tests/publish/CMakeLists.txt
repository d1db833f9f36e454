if(NOT CMAKE_CROSSCOMPILING)
  add_python_test(publish cli test_publish)
endif()
