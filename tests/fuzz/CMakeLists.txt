# The targets build with any compiler, so that the tests can replay their seeds and findings.
add_library(ges-fuzz-targets STATIC EXCLUDE_FROM_ALL document_target.c engine.c exercise.c mutator.c save_target.c
                                                     protocol_target.c seeds.c targets.c)
target_link_libraries(ges-fuzz-targets PUBLIC ges-test-support)
ges_target_options(ges-fuzz-targets)
if(TARGET ges-debug)
    target_sources(ges-fuzz-targets PRIVATE ${PROJECT_SOURCE_DIR}/cli/shared/protocol.c)
    target_include_directories(ges-fuzz-targets PRIVATE ${PROJECT_SOURCE_DIR}/cli)
    target_link_libraries(ges-fuzz-targets PRIVATE ges-jansson)
endif()

function(ges_fuzz_program name source)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    ges_target_options(${name})
    target_link_libraries(${name} PRIVATE ges-fuzz-targets)
endfunction()

ges_fuzz_program(test_fuzz_targets test_fuzz_targets.c)
add_test(NAME test_fuzz_targets COMMAND test_fuzz_targets)
set_tests_properties(test_fuzz_targets PROPERTIES FIXTURES_REQUIRED built)
add_dependencies(ges-tests test_fuzz_targets)

if(GES_BUILD_FUZZERS)
    ges_fuzz_program(ges-fuzz-seeds write_seeds.c)
    foreach(target compiler format reader parse json save document protocol)
        ges_fuzz_program(ges-fuzz-${target} libfuzzer.c)
        target_compile_definitions(ges-fuzz-${target} PRIVATE FUZZ_TARGET=fuzz_${target}
                                                              $<$<STREQUAL:${target},reader>:FUZZ_MUTATES_PROGRAMS>)
        target_link_options(ges-fuzz-${target} PRIVATE -fsanitize=fuzzer)
        # libFuzzer finds the mutator by its name.
        set_target_properties(ges-fuzz-${target} PROPERTIES C_VISIBILITY_PRESET default)
    endforeach()
endif()
