foreach(example hello counter)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE sleet_shared)
endforeach()
