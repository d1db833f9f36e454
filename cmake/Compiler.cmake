option(SLEET_WERROR "Treat compiler warnings as errors" OFF)
set(SLEET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wundef -Wvla -fno-semantic-interposition)
if(SLEET_WERROR)
  add_compile_options(-Werror)
endif()
if(SLEET_SANITIZE)
  add_compile_options(-fsanitize=${SLEET_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SLEET_SANITIZE})
endif()

# The packet path crosses many small files, so what ships is optimized at link time. The objects hold
# ordinary code too, which keeps the tests quick to link.
set(SLEET_WHOLE_PROGRAM OFF)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT SLEET_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(SLEET_WHOLE_PROGRAM ON)
  add_link_options($<IF:$<BOOL:$<TARGET_PROPERTY:SLEET_LINK_TIME>>,-flto=auto,-fno-lto>)
endif()

function(sleet_optimize_at_link_time target)
  if(SLEET_WHOLE_PROGRAM)
    target_compile_options(${target} PRIVATE -flto -ffat-lto-objects)
    set_target_properties(${target} PROPERTIES SLEET_LINK_TIME ON)
  endif()
endfunction()
