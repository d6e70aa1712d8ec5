find_path(GES_JANSSON_INCLUDE_DIR jansson.h)
find_library(GES_JANSSON_LIBRARY jansson)
if(NOT GES_JANSSON_INCLUDE_DIR OR NOT GES_JANSSON_LIBRARY)
    message(STATUS "Jansson was not found: the conformance adapter will not be built")
    return()
endif()

add_executable(ges-conformance-adapter access_case.c api_cases.c binary_case.c case.c compiler_cases.c environment.c
                                       main.c measure.c document_case.c recorder.c scenario.c wire.c world.c)
ges_target_options(ges-conformance-adapter)
target_include_directories(ges-conformance-adapter PRIVATE ${GES_JANSSON_INCLUDE_DIR})
target_link_libraries(ges-conformance-adapter PRIVATE ges::documents ges::geometry ges::compiler ges::runtime
                                                      ${GES_JANSSON_LIBRARY} ${GES_MATH_LIBRARY})
