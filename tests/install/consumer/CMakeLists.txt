# Somebody else's project. The test puts the example beside it.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

find_package(sleet 0.1 REQUIRED)
add_executable(counter counter.c)
target_link_libraries(counter PRIVATE sleet::sleet)
