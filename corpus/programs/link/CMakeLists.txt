cmake_minimum_required(VERSION 3.16)
project(counter C)

add_library(counter STATIC counter.c)
# The mistake: nothing passes the flag to the link.
target_compile_options(counter PRIVATE -fsanitize=address,undefined)
add_executable(count main.c)
target_link_libraries(count counter)
