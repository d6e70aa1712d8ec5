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

add_example(minimal ges::compiler minimal.c)
add_example(player ges::runtime player.c)

# The game ships without the compiler: `ges` compiles its rules during the build.
if(GES_EXECUTABLE OR (TARGET ges::ges AND NOT CMAKE_CROSSCOMPILING))
    add_example(game-loop ges::runtime game_loop/main.c game_loop/world.c)
    ges_embed_program(example-game-loop NAME rules SOURCES game_loop/rules.ges CATALOG game_loop/world.catalog)
    ges_add_tests(example-game-rules PROJECT game_loop/ges-project.gesd)
endif()
