# ges_add_library(<name> <description> <source>...) defines the public library ges-<name>, also called ges::<name>.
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

    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND UNIX AND CMAKE_POSITION_INDEPENDENT_CODE)
        # Position-independent code would otherwise not inline a call to a public function.
        target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND BUILD_SHARED_LIBS)
        target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
    endif()
endfunction()
