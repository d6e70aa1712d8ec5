file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ges_add_library(compiler "Compiles Game Event Script source" ${sources})
target_include_directories(ges-compiler PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

# A shared runtime exports only the public API, so the compiler gets hidden copies of its stateless helpers from this
# archive, of which the linker takes only what is used.
if(BUILD_SHARED_LIBS)
    set(runtime ${PROJECT_SOURCE_DIR}/runtime)
    file(GLOB helpers CONFIGURE_DEPENDS ${runtime}/base/*.c)
    list(FILTER helpers EXCLUDE REGEX "/(maths_[a-z_]+|generator|diagnostic_text|diagnostic_json)\\.c$")
    add_library(ges-helpers STATIC ${helpers} ${runtime}/program/data_form.c ${runtime}/program/encode.c
                                   ${runtime}/program/lines.c ${runtime}/program/opcode_table.c
                                   ${runtime}/program/ordering.c)
    ges_target_options(ges-helpers)
    set_target_properties(ges-helpers PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_definitions(ges-helpers PRIVATE GES_API=)
    target_compile_options(ges-helpers PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-strict-aliasing -ffunction-sections>)
    target_include_directories(ges-helpers PRIVATE ${PROJECT_SOURCE_DIR}/include ${runtime})
    target_link_libraries(ges-helpers PRIVATE ges-xxhash)
    # Before the runtime, or Windows would find some functions both in its import library and in a helper.
    target_link_libraries(ges-compiler PRIVATE ges-helpers)
endif()
ges_require_libraries(ges-compiler ges-runtime)
target_link_libraries(ges-compiler PRIVATE ${GES_MATH_LIBRARY})
