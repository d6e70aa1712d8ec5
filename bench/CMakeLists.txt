find_package(PkgConfig REQUIRED)
pkg_check_modules(LUA REQUIRED lua5.4)
pkg_check_modules(LUAJIT REQUIRED luajit)

add_executable(ges-bench-embed embed_ges.c engine.c measure.c)
ges_target_options(ges-bench-embed)
target_link_libraries(ges-bench-embed PRIVATE ges::compiler ges::runtime)

include(${PROJECT_SOURCE_DIR}/cmake/Cxx.cmake)
if(CMAKE_CXX_COMPILER)
    add_executable(ges-bench-embed-cpp embed_cpp.cpp engine.c measure.c)
    ges_target_options(ges-bench-embed-cpp)
    set_target_properties(ges-bench-embed-cpp PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_link_libraries(ges-bench-embed-cpp PRIVATE ges::compiler ges::runtime)
endif()

target_link_libraries(ges-bench-embed PRIVATE ${CMAKE_DL_LIBS})

add_executable(ges-bench-plain plain.c)
ges_target_options(ges-bench-plain)
target_link_libraries(ges-bench-plain PRIVATE m)

add_executable(ges-bench-rollback rollback.c engine.c measure.c)
ges_target_options(ges-bench-rollback)
target_link_libraries(ges-bench-rollback PRIVATE ges::compiler ges::runtime)

# Static like ours, so that neither pays for calls through a shared library.
function(ges_add_lua_benchmark name module)
    find_library(GES_${module}_ARCHIVE lib${ARGN}.a HINTS ${${module}_LIBRARY_DIRS} REQUIRED)
    add_executable(${name} embed_lua.c measure.c)
    ges_target_options(${name})
    target_include_directories(${name} SYSTEM PRIVATE ${${module}_INCLUDE_DIRS})
    target_link_libraries(${name} PRIVATE ${GES_${module}_ARCHIVE} m ${CMAKE_DL_LIBS})
endfunction()
ges_add_lua_benchmark(ges-bench-embed-lua LUA lua5.4)
ges_add_lua_benchmark(ges-bench-embed-luajit LUAJIT luajit-5.1)
