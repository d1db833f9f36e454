foreach(example hello counter top_k_client train)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE sleet_shared)
endforeach()

add_library(top_k MODULE top_k.c)
target_include_directories(top_k PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(top_k PROPERTIES PREFIX "")
