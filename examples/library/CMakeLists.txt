cmake_minimum_required(VERSION 3.16)
project(words C)

find_program(CORTADO cortado REQUIRED)
find_package(Threads REQUIRED)

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/Words.java)
add_custom_command(
    OUTPUT words.h libwords.a
    COMMAND ${CORTADO} build --emit header ${sources} -o words.h
    COMMAND ${CORTADO} build -Os --emit staticlib ${sources} -o libwords.a
    DEPENDS ${sources}
    VERBATIM)

add_executable(words main.c words.h)
target_include_directories(words PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(words PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libwords.a Threads::Threads)
