# A part of the tests, and also the small project that scripts/cross.py builds for each target.
cmake_minimum_required(VERSION 3.21)
project(ges-cross-check LANGUAGES C)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    add_subdirectory(${root} ges)
endif()

add_executable(ges-cross-check engine.c limits.c main.c maths.c play.c transcript.c
                               ${root}/tests/support/script_generator.c)
ges_target_options(ges-cross-check)
target_include_directories(ges-cross-check PRIVATE ${root}/runtime ${root}/tests)
target_link_libraries(ges-cross-check PRIVATE ges-geometry ges-state ges-compiler ges-runtime $<$<NOT:$<BOOL:${WIN32}>>:m>)
