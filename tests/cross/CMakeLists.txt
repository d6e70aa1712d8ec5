# A part of the tests, and also the small project that scripts/cross.py builds for each target.
cmake_minimum_required(VERSION 3.21)
project(ges-cross-check LANGUAGES C)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    add_subdirectory(${root} ges)
endif()

# The native code that scripts/cross.py has written, if any. It is built as a game might, with fused operations allowed.
file(GLOB native_files CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/native/*.c)
set(declarations "")
set(addresses "")
foreach(file IN LISTS native_files)
    cmake_path(GET file STEM name)
    set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS GES_NATIVE_NAME=${name}
                                                   COMPILE_OPTIONS -ffp-contract=fast)
    string(APPEND declarations "extern const ges_native_code ${name};\n")
    string(APPEND addresses "&${name}, ")
endforeach()
file(CONFIGURE OUTPUT native_codes.c @ONLY CONTENT [[
#include <ges/native.h>
@declarations@const ges_native_code *const native_codes[] = {@addresses@NULL};
]])

add_executable(ges-cross-check engine.c limits.c main.c maths.c native.c play.c transcript.c ${native_files}
                               ${PROJECT_BINARY_DIR}/native_codes.c ${root}/tests/support/script_generator.c)
ges_target_options(ges-cross-check)
target_include_directories(ges-cross-check PRIVATE ${root}/runtime ${root}/tests)
target_link_libraries(ges-cross-check PRIVATE ges-geometry ges-state ges-compiler ges-runtime $<$<NOT:$<BOOL:${WIN32}>>:m>)
