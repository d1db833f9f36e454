cmake_minimum_required(VERSION 3.18)
project(sleet VERSION 0.2.0 DESCRIPTION "RDMA for any IP network" LANGUAGES C)

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_subdirectory(src)
add_subdirectory(examples)
add_subdirectory(man)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
