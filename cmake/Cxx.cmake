# Enables C++ in the including folder if there is a compiler for it. The libraries themselves never need one.
include(CheckLanguage)
# A toolchain file that names only a C compiler would otherwise get this machine's C++ compiler.
if(NOT CMAKE_CROSSCOMPILING)
    check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    # What instruments the C libraries has to reach the programs that link them.
    string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
    string(REGEX MATCHALL "-f(no-)?sanitize[^ ]*|--coverage|-m32" flags "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
    add_link_options(${flags})
    list(REMOVE_ITEM flags --coverage)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
endif()
