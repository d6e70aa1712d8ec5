# A cross build of its own, which `./dev consoles` configures with wasm32.cmake and a native GES_EXECUTABLE.
cmake_minimum_required(VERSION 3.21...3.25)
project(ges-consoles LANGUAGES C)

set(CONSOLE_SCRIPT ${PROJECT_SOURCE_DIR}/glowworms.ges CACHE FILEPATH "The game")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(GES_BUILD_COMPILER OFF)
# WebAssembly has no computed jump, and the compiler's stand-in for one is larger and slower than a switch.
set(GES_COMPUTED_GOTO OFF)
add_compile_definitions(GES_NO_PLATFORM)
# gasm allows these two extensions to WebAssembly 1.0, and no more that would help.
add_compile_options(-Oz -mbulk-memory -msign-ext)
add_subdirectory(../.. ges EXCLUDE_FROM_ALL)

add_library(console OBJECT core/console.c core/font.c core/no_files.c core/outputs.c core/screen.c)
add_library(cabinet OBJECT core/cabinet.c)
add_library(arcade OBJECT guests/extism.c guests/shellcade.c guests/shellcade_call.c guests/shellcade_delta.c)
target_include_directories(console PUBLIC core)
target_link_libraries(console PUBLIC ges::runtime)
foreach(part cabinet arcade)
    target_link_libraries(${part} PUBLIC console)
endforeach()
foreach(part console cabinet arcade)
    ges_target_options(${part})
endforeach()

# Makes <name>.wasm. With the stack first in memory, an overflow would trap instead of overwriting data.
function(add_guest name part)
    add_executable(${name} ${ARGN})
    ges_target_options(${name})
    set_target_properties(${name} PROPERTIES SUFFIX .wasm)
    target_link_libraries(${name} PRIVATE console ${part})
    target_link_options(${name} PRIVATE -mexec-model=reactor LINKER:--gc-sections,--strip-all,--compress-relocations
                                        LINKER:--stack-first,-z,stack-size=262144)
endfunction()

# Sets slug and title from a script's file name, and summary from the comment on its first line.
function(describe script)
    cmake_path(GET script STEM stem)
    string(TOLOWER "${stem}" slug)
    string(REGEX REPLACE "[^a-z0-9]" "-" slug "${slug}")
    string(SUBSTRING "${slug}" 0 32 slug)
    string(SUBSTRING "${slug}" 0 1 initial)
    string(SUBSTRING "${slug}" 1 -1 rest)
    string(TOUPPER "${initial}" initial)
    string(REPLACE "-" " " title "${initial}${rest}")

    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
    file(READ "${script}" start LIMIT 1000)
    string(REGEX MATCH "^// *([^\r\n]*)" comment "${start}")
    string(REGEX REPLACE "([\\\"?])" "\\\\\\1" summary "${CMAKE_MATCH_1}")
    foreach(result slug title summary)
        set(${result} "${${result}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Makes <program>.gesb for the consoles that have assets, and <guest>.wasm for shellcade, which has none.
function(add_script script program guest)
    cmake_path(GET script PARENT_PATH folder)
    ges_add_program(${program} SOURCES "${script}" SOURCE_ROOT "${folder}")
    describe("${script}")
    configure_file(guests/shellcade_game.c.in ${guest}_game.c @ONLY)
    add_guest(${guest} arcade ${PROJECT_BINARY_DIR}/${guest}_game.c)
    ges_embed_program(${guest} NAME game_file SOURCES "${script}" SOURCE_ROOT "${folder}")
endfunction()

add_guest(gasm cabinet guests/gasm.c)
add_guest(wasmcart cabinet guests/wasmcart.c)
add_script("${CONSOLE_SCRIPT}" game shellcade)
add_script(${PROJECT_SOURCE_DIR}/tests/probe.ges probe probe-shellcade)
set_target_properties(probe probe-shellcade PROPERTIES EXCLUDE_FROM_ALL ON)

# A cart is a ZIP archive.
describe("${CONSOLE_SCRIPT}")
configure_file(manifest.json.in cart/manifest.json @ONLY)
add_custom_command(OUTPUT wasmcart.wasc
    COMMAND ${CMAKE_COMMAND} -E make_directory cart/assets
    COMMAND ${CMAKE_COMMAND} -E copy game.gesb cart/assets/game.gesb
    COMMAND ${CMAKE_COMMAND} -E copy wasmcart.wasm cart/cart.wasm
    COMMAND ${CMAKE_COMMAND} -E chdir cart ${CMAKE_COMMAND} -E tar cf ../wasmcart.wasc --format=zip
            manifest.json cart.wasm assets/game.gesb
    DEPENDS wasmcart game ${PROJECT_BINARY_DIR}/game.gesb ${PROJECT_BINARY_DIR}/cart/manifest.json
    COMMENT "Packing wasmcart.wasc" VERBATIM)
add_custom_target(wasc ALL DEPENDS wasmcart.wasc)
