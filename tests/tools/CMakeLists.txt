# Programs that call the runtime's private maths functions directly.
add_executable(ges-maths-probe maths_probe.c)
add_executable(ges-bench-maths ${PROJECT_SOURCE_DIR}/bench/maths.c)
foreach(program ges-maths-probe ges-bench-maths)
    ges_target_options(${program})
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${program} PRIVATE ges-runtime ${GES_MATH_LIBRARY})
endforeach()

# This one also shows that the highlighter links on its own.
add_executable(ges-highlight-probe highlight_probe.c)
ges_target_options(ges-highlight-probe)
target_link_libraries(ges-highlight-probe PRIVATE ges::highlight)
