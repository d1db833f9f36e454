pkg_check_modules(LIBFABRIC REQUIRED IMPORTED_TARGET GLOBAL libfabric>=1.17)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sleet-fi MODULE ${sources})
target_compile_definitions(sleet-fi PRIVATE
  PROVIDER_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  PROVIDER_VERSION_MINOR=${PROJECT_VERSION_MINOR})
# libfabric fixes the signature of nearly every function here.
target_compile_options(sleet-fi PRIVATE -Wno-unused-parameter)
target_link_libraries(sleet-fi PRIVATE sleet_static PkgConfig::LIBFABRIC Threads::Threads)

# libfabric calls dlclose() at exit, when a helper thread or a fork handler may still need our code.
target_link_options(sleet-fi PRIVATE
  LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sleet-fi PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# libfabric 1.17 skips a provider with a missing symbol without a word, so catch that when linking.
# Clang leaves a sanitizer's symbols for the program to supply.
if(NOT SLEET_SANITIZE)
  target_link_options(sleet-fi PRIVATE LINKER:--no-undefined)
endif()

# Not libfabric's own directory: Open MPI 5 moves every job onto a provider that it finds there.
install(TARGETS sleet-fi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/sleet)
