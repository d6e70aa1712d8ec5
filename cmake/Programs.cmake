# Compiles scripts during a build, and has CTest test them.
#
#   ges_add_program(<name> SOURCES <script>... [OUTPUT <file>] [<option>...])
#     Adds the target <name>, built by default, which writes <name>.gesb into the current build folder.
#
#   ges_embed_program(<target> NAME <array> SOURCES <script>... [<option>...])
#     Links the program into <target>. "<array>.h" declares `<array>` and `<array>_size`.
#
# A script's own name may have the wildcards * and ?, which skip hidden files. Adding a file reconfigures the build.
#
# The options:
#   CATALOG <file>            The engine's types and extensions.
#   SOURCE_ROOT <folder>      Scripts are named relative to it. The default is the current source folder.
#   PROGRAM_VERSION <number>  The application's own number.
#   NATIVE                    Also compiles the program to native code, for ges_program_attach_native. ges_add_program
#                             puts it in the library <name>-native, and ges_embed_program in <target>. The header
#                             "<name>_native.h" or "<array>_native.h" declares it, under that name.
#   NO_DEBUG                  Leaves out symbols, the source map and the source.
#   WITH <script>...          The game's other programs, whose messages count for warnings.
#   DENY_WARNINGS             A warning fails the build.
#
#   ges_add_tests(<name> [PROJECT <file>] [SOURCES <script>...] [TESTS <script or folder>...] [CATALOG <file>]
#                 [OPTIONS <flag>...])
#     Adds the CTest test <name>, which runs `ges test` in the current source folder. Without SOURCES that reads the
#     project file.
#
# GES_EXECUTABLE names the `ges` to run. Without it, that is the target ges::ges, or when there is none or it was built
# for another machine, the `ges` on PATH.
cmake_policy(VERSION 3.21...3.25)

function(_ges_find_command result)
    if(NOT GES_EXECUTABLE AND TARGET ges::ges AND NOT CMAKE_CROSSCOMPILING)
        set(${result} ges::ges PARENT_SCOPE)
        return()
    endif()
    # Only on PATH: the prefixes of a cross build hold programs for the other machine.
    find_program(GES_EXECUTABLE ges PATHS ENV PATH NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
                 DOC "A ges command that runs on this machine")
    if(NOT GES_EXECUTABLE)
        message(FATAL_ERROR "Compiling scripts needs a `ges` that runs on this machine. "
                            "Put one on PATH, or name it with -DGES_EXECUTABLE=<file>.")
    endif()
    set(${result} "${GES_EXECUTABLE}" PARENT_SCOPE)
endfunction()

macro(_ges_check_arguments)
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: a value must follow ${arg_KEYWORDS_MISSING_VALUES}")
    endif()
endmacro()

# Parses the calling function's arguments into arg_*. `keyword` is the one that only it takes.
macro(_ges_parse_arguments keyword)
    cmake_parse_arguments(PARSE_ARGV 1 arg "NO_DEBUG;NATIVE;DENY_WARNINGS" "${keyword};CATALOG;SOURCE_ROOT;PROGRAM_VERSION"
                          "SOURCES;WITH")
    _ges_check_arguments()
    if(NOT DEFINED arg_SOURCES)
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: SOURCES must name at least one script")
    endif()
endmacro()

# Sets `result` to the files that an absolute path stands for, by the rules of the `ges` command.
function(_ges_expand result path)
    cmake_path(GET path FILENAME name)
    set(files "${path}")
    if(name MATCHES "[*?]")
        cmake_path(GET path PARENT_PATH folder)
        string(REGEX REPLACE "([[*?])" "[\\1]" folder "${folder}")
        string(REPLACE "[" "[[]" name "${name}")
        file(GLOB files LIST_DIRECTORIES false CONFIGURE_DEPENDS "${folder}/${name}")
        if(NOT name MATCHES "^[.]")
            list(FILTER files EXCLUDE REGEX "/[.][^/]*$")
        endif()
        if(NOT files)
            message(FATAL_ERROR "No script matches ${path}")
        endif()
    endif()
    set(${result} "${files}" PARENT_SCOPE)
endfunction()

# Adds the rule for `output`, from the caller's arg_*. Further arguments are flags for `ges compile`.
function(_ges_add_rule output)
    _ges_find_command(command)
    set(flags ${ARGN})
    set(sources "")
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        _ges_expand(files "${source}")
        list(APPEND sources ${files})
    endforeach()
    set(inputs ${sources})

    if(NOT DEFINED arg_SOURCE_ROOT)
        set(arg_SOURCE_ROOT "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    cmake_path(ABSOLUTE_PATH arg_SOURCE_ROOT NORMALIZE)
    if(DEFINED arg_CATALOG)
        cmake_path(ABSOLUTE_PATH arg_CATALOG NORMALIZE)
        list(APPEND flags --catalog "${arg_CATALOG}")
        list(APPEND inputs "${arg_CATALOG}")
    endif()
    if(DEFINED arg_PROGRAM_VERSION)
        list(APPEND flags --program-version ${arg_PROGRAM_VERSION})
    endif()
    foreach(other IN LISTS arg_WITH)
        cmake_path(ABSOLUTE_PATH other NORMALIZE)
        _ges_expand(files "${other}")
        foreach(file IN LISTS files)
            list(APPEND flags --with "${file}")
            list(APPEND inputs "${file}")
        endforeach()
    endforeach()
    if(arg_DENY_WARNINGS)
        list(APPEND flags --deny-warnings)
    endif()
    if(arg_NO_DEBUG)
        list(APPEND flags --no-debug)
    endif()

    cmake_path(GET output FILENAME name)
    add_custom_command(OUTPUT "${output}"
        COMMAND "${command}" compile --quiet ${sources} --source-root "${arg_SOURCE_ROOT}" --output "${output}" ${flags}
        DEPENDS ${inputs} "${command}"
        COMMENT "Compiling scripts into ${name}" VERBATIM)
endfunction()

# Adds the library `library`, with the native code for the caller's arg_* as `symbol`.
function(_ges_add_native library symbol)
    if(NOT CMAKE_C_COMPILER_LOADED)
        message(FATAL_ERROR "NATIVE writes C, so the project must enable that language")
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/ges-programs/${library}")
    _ges_add_rule("${folder}/${symbol}.c" --native)
    file(CONFIGURE OUTPUT "${folder}/${symbol}.h" @ONLY CONTENT [[
/* The native code of a Game Event Script program, for ges_program_attach_native. Do not edit. */
#include <ges/native.h>

#ifdef __cplusplus
extern "C" {
#endif
extern const ges_native_code @symbol@;
#ifdef __cplusplus
}
#endif
]])
    add_library(${library} STATIC "${folder}/${symbol}.c")
    set_target_properties(${library} PROPERTIES C_STANDARD 11 UNITY_BUILD OFF)
    if(UNIX AND NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
        set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
    if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT MSVC)
        include(CheckSymbolExists)
        check_symbol_exists(__i386__ stddef.h GES_TARGET_IS_X86_32)
        target_compile_options(${library} PRIVATE "$<$<BOOL:${GES_TARGET_IS_X86_32}>:-msse2;-mfpmath=sse>")
    endif()
    target_compile_definitions(${library} PRIVATE GES_NATIVE_NAME=${symbol})
    target_include_directories(${library} INTERFACE "${folder}")
    target_link_libraries(${library} PUBLIC ges::runtime)
endfunction()

function(ges_add_program name)
    _ges_parse_arguments(OUTPUT)
    if(NOT DEFINED arg_OUTPUT)
        set(arg_OUTPUT ${name}.gesb)
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    _ges_add_rule("${arg_OUTPUT}")
    add_custom_target(${name} ALL DEPENDS "${arg_OUTPUT}")
    if(arg_NATIVE)
        string(MAKE_C_IDENTIFIER ${name}_native symbol)
        _ges_add_native(${name}-native ${symbol})
    endif()
endfunction()

function(ges_embed_program target)
    _ges_parse_arguments(NAME)
    if(NOT "${arg_NAME}" MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "ges_embed_program: NAME must be a C identifier, not '${arg_NAME}'")
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/ges-programs/${target}")
    # The file is C++ as well, for projects that have not enabled C.
    set(output "${folder}/${arg_NAME}.cpp")
    if(CMAKE_C_COMPILER_LOADED)
        set(output "${folder}/${arg_NAME}.c")
    endif()
    _ges_add_rule("${output}" --c-array ${arg_NAME})

    file(CONFIGURE OUTPUT "${folder}/${arg_NAME}.h" @ONLY CONTENT [[
/* A compiled Game Event Script program, for ges_program_read. Written by ges_embed_program. Do not edit. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
extern const unsigned char @arg_NAME@[];
extern const size_t @arg_NAME@_size;
#ifdef __cplusplus
}
#endif
]])
    # A rule serves only the targets of its own folder, and `target` may be another folder's.
    add_custom_target(${target}-${arg_NAME} DEPENDS "${output}")
    add_dependencies(${target} ${target}-${arg_NAME})
    set_source_files_properties("${output}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
    target_sources(${target} PRIVATE "${output}")
    target_include_directories(${target} PRIVATE "${folder}")
    if(arg_NATIVE)
        _ges_add_native(${target}-${arg_NAME}-native ${arg_NAME}_native)
        set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${target}-${arg_NAME}-native)
    endif()
endfunction()

function(ges_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROJECT;CATALOG" "SOURCES;TESTS;OPTIONS")
    _ges_check_arguments()
    _ges_find_command(command)
    set(flags ${arg_OPTIONS})
    if(DEFINED arg_PROJECT)
        list(APPEND flags --project "${arg_PROJECT}")
    endif()
    if(DEFINED arg_CATALOG)
        list(APPEND flags --catalog "${arg_CATALOG}")
    endif()
    # The command expands wildcards and searches folders, so a new test needs no new configuration.
    add_test(NAME ${name} COMMAND "${command}" test ${flags} -- ${arg_SOURCES} ${arg_TESTS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
