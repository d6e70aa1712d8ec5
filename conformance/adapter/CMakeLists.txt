if(NOT TARGET ges-jansson)
    message(STATUS "Jansson was not found: the conformance adapter will not be built")
    return()
endif()

add_executable(ges-conformance-adapter access_case.c api_cases.c binary_case.c case.c compiler_cases.c environment.c
                                       main.c measure.c native.c document_case.c recorder.c scenario.c wire.c world.c)
ges_target_options(ges-conformance-adapter)
target_link_libraries(ges-conformance-adapter PRIVATE ges::documents ges::geometry ges::compiler ges::runtime
                                                      ges-jansson ${GES_MATH_LIBRARY} ${CMAKE_DL_LIBS})
