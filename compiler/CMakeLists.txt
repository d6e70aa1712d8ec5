file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ges-compiler ${sources})
add_library(ges::compiler ALIAS ges-compiler)
ges_target_options(ges-compiler)
target_include_directories(ges-compiler PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(ges-compiler PUBLIC ges-runtime PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:m>)

if(BUILD_SHARED_LIBS)
    # A shared runtime exports only the public API, so the compiler gets its own hidden copy of the stateless helpers.
    set(helpers base/arena base/decimal_rounding base/diagnostic base/hash base/memory base/names base/number_format
                base/number_parse base/output base/power_of_ten base/sha256 base/utf8 program/encode
                program/opcode_table program/ordering)
    list(TRANSFORM helpers REPLACE ".+" "${PROJECT_SOURCE_DIR}/runtime/\\0.c")
    target_sources(ges-compiler PRIVATE ${helpers})
    set_source_files_properties(${helpers} PROPERTIES COMPILE_DEFINITIONS "GES_API=")
    target_include_directories(ges-compiler PRIVATE ${GES_XXHASH_INCLUDE_DIR} ${GES_UTF8PROC_INCLUDE_DIR})
    target_link_libraries(ges-compiler PRIVATE ${GES_UTF8PROC_LIBRARY})
endif()
