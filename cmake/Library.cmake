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
                                         PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND UNIX AND CMAKE_POSITION_INDEPENDENT_CODE)
        # Position-independent code would otherwise not inline a call to a public function.
        target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
    endif()
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND BUILD_SHARED_LIBS)
        target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
    endif()
endfunction()

# ges_add_optional_library(<name> <description> [<needed library>...]) defines ges-<name> from libraries/<name>/ and
# include/ges/<name>.h, with the option GES_BUILD_<NAME>. It sees only the public headers. The command and the tests
# link every such library, and installing, pkg-config, the CMake package and scripts/abi.py find it by themselves.
function(ges_add_optional_library name description)
    string(TOUPPER GES_BUILD_${name} wanted)
    option(${wanted} "Build the library ges-${name} even without the command" ${GES_BUILD_COMPILER})
    if(NOT ${wanted} AND NOT (GES_BUILD_COMPILER AND (GES_BUILD_CLI OR GES_BUILD_TESTS)))
        set_property(GLOBAL APPEND PROPERTY GES_LIBRARIES_LEFT_OUT ${name})
        return()
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    ges_add_library(${name} "${description}" ${sources})
    list(TRANSFORM ARGN PREPEND ges- OUTPUT_VARIABLE needed)
    ges_require_libraries(ges-${name} ${needed})
    set_property(GLOBAL APPEND PROPERTY GES_OPTIONAL_LIBRARIES ges::${name})
endfunction()

# Links one of our libraries to others of ours, for CMake's users and pkg-config's alike.
function(ges_require_libraries target)
    target_link_libraries(${target} PUBLIC ${ARGN})
    set_property(TARGET ${target} PROPERTY GES_REQUIRES "${ARGN}")
endfunction()
