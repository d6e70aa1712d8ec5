# The language level, warnings and floating-point rules of every target of ours. A parent project's flags stay its own.
function(ges_target_options target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
                                               C_VISIBILITY_PRESET hidden)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /fp:precise /utf-8)
    else()
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wvla -ffp-contract=off
                                                 -fno-fast-math $<$<BOOL:${GES_WARNINGS_AS_ERRORS}>:-Werror>)
    endif()
endfunction()
