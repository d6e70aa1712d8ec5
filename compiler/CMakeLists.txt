file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ges_add_library(compiler "Compiles Game Event Script source" ${sources})
