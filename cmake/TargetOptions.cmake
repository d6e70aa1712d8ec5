if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT MSVC)
    # Asked of the compiler, because CMAKE_SYSTEM_PROCESSOR knows nothing of -m32.
    include(CheckSymbolExists)
    check_symbol_exists(__i386__ stddef.h GES_TARGET_IS_X86_32)
endif()

# Static libraries are position-independent too, so that they can go into an engine's plug-in.
if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE AND UNIX AND NOT CMAKE_SYSTEM_NAME MATCHES "Emscripten|WASI")
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

set(GES_MATH_LIBRARY "")
if(NOT WIN32)
    set(GES_MATH_LIBRARY m)
endif()

# The language level, warnings and floating-point rules of every target of ours. A parent project's flags stay its own.
function(ges_target_options target)
    # Files may reuse each other's private names, so they cannot be merged into a unity build.
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
                                               C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
    if(MSVC)
        target_compile_options(${target} PRIVATE /W3 /fp:precise /utf-8 $<$<BOOL:${GES_WARNINGS_AS_ERRORS}>:/WX>)
        # clang-cl takes /fp:precise to allow fused multiply-add.
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:C,Clang>:/clang:-ffp-contract=off>)
    else()
        target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wvla -fno-fast-math
                                                 -ffp-contract=off $<$<BOOL:${GES_WARNINGS_AS_ERRORS}>:-Werror>)
    endif()
    target_compile_definitions(${target} PRIVATE
        $<$<OR:$<CONFIG:Debug>,$<BOOL:${GES_CHECKED}>,$<BOOL:${GES_BUILD_FUZZERS}>>:GES_CHECKED>)
    if(GES_TARGET_IS_X86_32)
        # The x87 unit keeps extra precision, which would give other results than every other platform.
        target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse)
    endif()
endfunction()
