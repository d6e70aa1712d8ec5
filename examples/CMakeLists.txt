# Part of the project's build, and also a project of its own that uses an installed library.
cmake_minimum_required(VERSION 3.21...3.25)
if(NOT TARGET ges::runtime)
    project(ges-examples LANGUAGES C)
    find_package(ges REQUIRED)
    enable_testing()
endif()

function(add_example name library)
    add_executable(example-${name} ${ARGN})
    target_link_libraries(example-${name} PRIVATE ${library})
    if(COMMAND ges_target_options)
        ges_target_options(example-${name})
    endif()
endfunction()

function(add_game name library)
    add_example(${name} ${library} game_loop/main.c game_loop/world.c game_loop/debug_port.c)
    ges_embed_program(example-${name} NAME rules SOURCES game_loop/rules.ges CATALOG game_loop/world.catalog)
endfunction()

add_example(minimal ges::compiler minimal.c)
add_example(player ges::runtime player.c)

# The game ships without the compiler: `ges` compiles its rules during the build.
if(GES_EXECUTABLE OR (TARGET ges::ges AND NOT CMAKE_CROSSCOMPILING))
    add_game(game-loop ges::runtime)
    # The authors' build, for --debug. The debugger brings the compiler with it.
    if(TARGET ges::debug AND UNIX)
        add_game(game-loop-dev ges::debug)
        target_compile_definitions(example-game-loop-dev PRIVATE HAVE_GES_DEBUG)
    endif()
    ges_add_tests(example-game-rules PROJECT game_loop/ges-project.gesd)
endif()

if(COMMAND ges_target_options)
    include(${PROJECT_SOURCE_DIR}/cmake/Cxx.cmake)
    add_subdirectory(tower_defence)
endif()
