# ges_add_library(<name> <description> <source>...) defines the public library ges-<name>, also called ges::<name>.
# The compiler links the runtime, and may call the private helpers in runtime/base.
function(ges_add_library name description)
    set(target ges-${name})
    add_library(${target} ${ARGN})
    add_library(ges::${name} ALIAS ${target})
    set_property(GLOBAL APPEND PROPERTY GES_LIBRARIES ${target})
    ges_target_options(${target})
    # The API only grows, so the soname stays.
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} GES_DESCRIPTION "${description}"
                          VERSION ${PROJECT_VERSION} SOVERSION 0 DEFINE_SYMBOL GES_BUILDING_SHARED)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)

    if(name STREQUAL "compiler")
        if(BUILD_SHARED_LIBS)
            # Before the runtime, or Windows would find some functions both in an import library and in a helper.
            target_link_libraries(${target} PRIVATE ges-helpers)
        endif()
        target_link_libraries(${target} PUBLIC ges-runtime)
    endif()
    if(NOT name STREQUAL "highlight")
        target_link_libraries(${target} PRIVATE ${GES_MATH_LIBRARY})
    endif()

    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND UNIX AND CMAKE_POSITION_INDEPENDENT_CODE)
        # Position-independent code would otherwise not inline a call to a public function.
        target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND BUILD_SHARED_LIBS)
        target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
    endif()
endfunction()

# A shared runtime exports only the public API. Our other shared libraries get hidden copies of its stateless helpers
# from this archive, of which the linker takes only what they use.
if(BUILD_SHARED_LIBS)
    file(GLOB helpers CONFIGURE_DEPENDS runtime/base/*.c)
    list(FILTER helpers EXCLUDE REGEX "/(maths_[a-z_]+|generator|diagnostic_text|diagnostic_json)\\.c$")
    add_library(ges-helpers STATIC EXCLUDE_FROM_ALL ${helpers} runtime/program/data_form.c runtime/program/encode.c
                                                    runtime/program/opcode_table.c runtime/program/ordering.c)
    ges_target_options(ges-helpers)
    set_target_properties(ges-helpers PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(ges-helpers PRIVATE GES_API=)
    target_compile_options(ges-helpers PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-strict-aliasing -ffunction-sections>)
    target_include_directories(ges-helpers PRIVATE include runtime)
    target_link_libraries(ges-helpers PRIVATE ges-xxhash ges-utf8proc)
    if(NOT GES_SYSTEM_UTF8PROC)
        set_target_properties(ges-utf8proc PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
endif()
