add_subdirectory(tools)

find_library(GES_CMOCKA_LIBRARY cmocka)
if(NOT GES_CMOCKA_LIBRARY)
    message(STATUS "cmocka was not found: the unit tests will not be built")
    return()
endif()
find_package(Threads REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(ges-test-support STATIC EXCLUDE_FROM_ALL ${support_sources})
ges_target_options(ges-test-support)
target_include_directories(ges-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(ges-test-support PUBLIC GES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
get_property(optional_libraries GLOBAL PROPERTY GES_OPTIONAL_LIBRARIES)
target_link_libraries(ges-test-support PUBLIC ${optional_libraries} $<TARGET_NAME_IF_EXISTS:ges-compiler> ges-runtime
                                              ${GES_CMOCKA_LIBRARY} Threads::Threads m)

# The unit tests take longer to build than the product, so they stay out of the default target. ctest builds them.
add_custom_target(ges-tests)
add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG> --target ges-tests)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)

add_subdirectory(cpp)
add_subdirectory(fuzz)
add_subdirectory(cross EXCLUDE_FROM_ALL)
add_dependencies(ges-tests ges-cross-check)

# A tool may include the compiler's headers and the runtime's together, so no name can mean one thing in each.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*.h ${PROJECT_SOURCE_DIR}/compiler/*.h)
list(TRANSFORM headers REPLACE "^.+$" "#include \"\\0\"\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT all_headers.c CONTENT "@includes@" @ONLY)
add_library(ges-all-headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/all_headers.c)
ges_target_options(ges-all-headers)
target_include_directories(ges-all-headers PRIVATE ${PROJECT_SOURCE_DIR}/compiler ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(ges-all-headers PRIVATE ges-runtime ges-xxhash)
add_dependencies(ges-tests ges-all-headers)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    add_dependencies(ges-tests ${name})
    ges_target_options(${name})
    if(name STREQUAL "test_program_fixtures")
        # This one also shows that the runtime links without the compiler.
        target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_compile_definitions(${name} PRIVATE GES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
        target_link_libraries(${name} PRIVATE ges-runtime ${GES_CMOCKA_LIBRARY})
    else()
        target_link_libraries(${name} PRIVATE ges-test-support)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED built)
endforeach()
target_sources(test_allocation PRIVATE ../bench/engine.c ../bench/measure.c)
target_include_directories(test_allocation PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_options(test_compiler_memory PRIVATE LINKER:--wrap=ges_arena_array)
target_link_libraries(test_native PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(test_native PRIVATE GES_BINARY_DIR="${PROJECT_BINARY_DIR}"
                           "GES_NATIVE_CC=\"${CMAKE_C_COMPILER} -O2 ${CMAKE_C_FLAGS}\"")
target_link_options(test_block PRIVATE LINKER:--wrap=malloc)

# Single-byte locales, since only in those do the C library's character functions differ. Without them the test skips.
find_program(GES_LOCALEDEF localedef)
if(GES_LOCALEDEF AND EXISTS /usr/share/i18n/locales/tr_TR AND NOT CMAKE_CROSSCOMPILING)
    set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
    add_custom_command(OUTPUT ${locales}/tr_TR.ISO-8859-9/LC_CTYPE
        COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
        COMMAND ${GES_LOCALEDEF} -i fr_FR -f ISO-8859-1 ${locales}/fr_FR.ISO-8859-1
        COMMAND ${GES_LOCALEDEF} -i tr_TR -f ISO-8859-9 ${locales}/tr_TR.ISO-8859-9 VERBATIM)
    target_sources(test_locale PRIVATE ${locales}/tr_TR.ISO-8859-9/LC_CTYPE)
    set_tests_properties(test_locale PROPERTIES ENVIRONMENT LOCPATH=${locales} FAIL_REGULAR_EXPRESSION Skipped)
endif()
target_link_libraries(test_unicode PRIVATE ges-utf8proc)
target_compile_definitions(test_debug PRIVATE $<$<TARGET_EXISTS:ges-debug>:GES_HAVE_DEBUGGER>)
