# The optional libraries, a line each: see ges_add_optional_library in cmake/Library.cmake.
ges_add_optional_library(highlight "Syntax highlighting for Game Event Script")
ges_add_optional_library(documents "Data files (.gesd) for Game Event Script" runtime)
ges_add_optional_library(geometry "Boxes, polygons and discs for Game Event Script" runtime)
if(TARGET ges-geometry)
    target_link_libraries(ges-geometry PRIVATE ${GES_MATH_LIBRARY})
endif()
ges_add_optional_library(state "Lasting state for the scripts of Game Event Script" runtime)
