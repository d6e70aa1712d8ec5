file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ges_add_library(runtime "Runs Game Event Script programs" ${sources})
target_link_libraries(ges-runtime PRIVATE $<BUILD_INTERFACE:ges-xxhash> ges-utf8proc)
target_compile_definitions(ges-runtime PRIVATE $<$<NOT:$<BOOL:${GES_COMPUTED_GOTO}>>:GES_NO_COMPUTED_GOTO>)

if(NOT MSVC)
    # Objects are read through more than one struct type. Values move as two words, and copying one through a vector
    # register just after its halves were stored would stall the processor.
    target_compile_options(ges-runtime PRIVATE -fno-strict-aliasing -fno-math-errno -fno-tree-slp-vectorize
                                               -ffunction-sections -fdata-sections)
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # These would merge the steps' dispatch jumps into one, which the processor predicts far worse.
    set_source_files_properties(vm/fast/run.c PROPERTIES COMPILE_OPTIONS "-fno-gcse;-fno-crossjumping")
endif()

# Scripts spend their time in a few files. The rest is built for size, in builds that optimise for speed.
if(NOT MSVC)
    file(GLOB hot_sources CONFIGURE_DEPENDS
        base/hash.c base/maths_*.c base/number_format.c base/number_parse.c base/sha256.c
        host/clock.c host/platform.c host/pump.c host/queue.c host/send.c
        value/api_read.c value/call.c value/external.c value/keys.c value/pool.c value/release.c value/shape.c
        vm/append.c vm/perform.c vm/send.c vm/vm.c vm/fast/caches.c vm/fast/run.c
        vm/collection/builder.c vm/collection/key_set.c vm/collection/sort.c vm/collection/text.c)
    foreach(source ${sources})
        set(level -Os)
        if(source IN_LIST hot_sources)
            set(level -O2)
        endif()
        set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release,RelWithDebInfo>:${level}>)
    endforeach()
endif()
