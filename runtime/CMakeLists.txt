file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
ges_add_library(runtime "Runs Game Event Script programs" ${sources})
target_link_libraries(ges-runtime PRIVATE $<BUILD_INTERFACE:ges-xxhash> ${GES_MATH_LIBRARY})
target_compile_definitions(ges-runtime PRIVATE GES_BUILDING_RUNTIME $<$<NOT:$<BOOL:${GES_COMPUTED_GOTO}>>:GES_NO_COMPUTED_GOTO>)

# Native code computes with the runtime's own kernels, which are installed beside its other headers.
foreach(header assert.h attributes.h binary64.h kernels.h maths.h)
    configure_file(base/${header} ${PROJECT_BINARY_DIR}/include/ges/native/${header} COPYONLY)
endforeach()
target_include_directories(ges-runtime INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

if(NOT MSVC)
    # Objects are read through more than one struct type. Values move as two words, and copying one through a vector
    # register just after its halves were stored would stall the processor.
    target_compile_options(ges-runtime PRIVATE -fno-strict-aliasing -fno-math-errno -fno-tree-slp-vectorize
                                               -ffunction-sections -fdata-sections)
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # The first two keep the steps' dispatch jumps and short endings apart, since the processor predicts shared ones far
    # worse. The others would move work that only some steps need into all of them.
    set_source_files_properties(vm/fast/run.c PROPERTIES COMPILE_OPTIONS
        "$<$<NOT:$<CONFIG:MinSizeRel>>:-fno-gcse;--param=min-crossjump-insns=16;-fno-code-hoisting;-fno-tree-pre>")
    # Its table of steps needs them all in one section.
    set_property(SOURCE vm/fast/run.c APPEND PROPERTY COMPILE_OPTIONS -fno-reorder-blocks-and-partition)
endif()

if(GES_BUILD_FUZZERS)
    # Clang takes over a minute to optimise this one large function under the sanitizers.
    set_property(SOURCE vm/fast/run.c APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

# In builds for speed, what a running script needs gets -O2, which is as fast here as -O3 and far smaller. What runs once
# for a file, or only after an error, is built for size.
if(NOT MSVC)
    file(GLOB cold_sources CONFIGURE_DEPENDS
        base/api.c base/arena.c base/decimal_rounding.c base/diagnostic*.c base/display.c program/*.c
        value/api_message.c catalog/*.c json/*.c vm/constants.c vm/decode.c
        vm/fuse.c vm/imports.c vm/driver/dump.c vm/driver/link.c vm/requirements.c
        vm/plan/*.c vm/fast/lower.c vm/native/[!t]*.c
        vm/scalar/families.c
        vm/scalar/standalone.c host/cancel.c host/span.c host/instance.c host/outcome.c host/registrant.c
        host/report.c host/startup.c host/subscription.c host/topic.c host/save/*.c host/pairing/*.c
        host/snapshot/roster.c)
    # So is what a frame does seldom, which keeps the part that a game links within 350 KiB.
    file(GLOB seldom_sources CONFIGURE_DEPENDS
        base/number_parse.c base/units.c value/bytes.c value/convert.c value/depth.c vm/flow.c vm/ownership.c vm/parts.c
        vm/literal/*.c vm/collection/choice.c vm/collection/pattern.c vm/collection/slice.c vm/scalar/data.c
        vm/scalar/reshape.c vm/scalar/navigation.c vm/scalar/chance.c vm/scalar/creation.c value/range.c
        vm/collection/algebra.c vm/dispatch.c vm/scalar/cast.c host/timing.c host/hooks.c host/named.c
        host/observe.c host/orphan.c host/reset.c)
    # And what the fast path does itself in the usual cases, or the headers do inline.
    file(GLOB fallback_sources CONFIGURE_DEPENDS
        value/equal.c value/hash.c value/keys.c value/message.c vm/collection/iterator.c vm/collection/key_set.c
        vm/fast/transfer.c vm/scalar/arithmetic.c vm/scalar/comparison.c vm/scalar/elementary.c vm/scalar/magnitude.c
        vm/stepper.c host/queue.c vm/collection/element.c vm/scalar/access.c)
    list(APPEND cold_sources ${seldom_sources} ${fallback_sources})
    # Lockstep hashes the state every few frames.
    list(FILTER cold_sources EXCLUDE REGEX "/save/write_value\\.c$")
    # These run often but take little of a frame. GCC builds them for size, with the inlining of a build for speed.
    file(GLOB warm_sources CONFIGURE_DEPENDS
        base/maths_inverse_trigonometry.c vm/perform.c
        base/tree.c heap/heap.c heap/memo.c heap/pool.c host/clock.c host/dispatch.c host/filter.c host/lineup.c
        host/lifecycle.c host/route.c host/timer.c random/*.c value/copy.c value/intern.c value/list.c value/order.c
        value/shape.c value/table_sort.c value/text_form.c vm/bind.c vm/collection/*.c vm/driver/handover.c
        vm/driver/shared_code.c vm/reuse.c vm/scalar/*.c vm/send.c vm/vm.c)
    list(FILTER warm_sources EXCLUDE REGEX "/collection/text\\.c$")
    file(GLOB hottest_sources vm/fast/run.c vm/native/table.c host/pump.c host/receive.c host/send.c)

    set(for_size)
    set(for_warm_code -O2)
    set(for_speed -O2)
    set(for_most_speed -O2)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # Padding and duplicated blocks add a tenth to the code, and pay only in the hottest files.
        list(APPEND for_speed -fno-align-functions -fno-align-jumps -fno-align-labels -fno-align-loops
                              -freorder-blocks-algorithm=simple -fno-inline-functions -fno-tree-vectorize
                              -fno-thread-jumps -fno-tree-ch -fno-partial-inlining
             $<$<VERSION_GREATER_EQUAL:$<C_COMPILER_VERSION>,10>:--param=jump-table-max-growth-ratio-for-speed=400>)
        # Without that macro, attributes.h forces the same inlining as for speed.
        set(for_warm_code -Os -U__OPTIMIZE_SIZE__ -fno-caller-saves -fno-move-loop-invariants -fno-tree-dominator-opts
                          -fno-tree-fre)
        # Their guards are predictable, so a branch for each is cheaper than combining them.
        list(APPEND for_most_speed --param=logical-op-non-short-circuit=0)
        # Their speed would otherwise depend on where in a cache line the linker starts them.
        list(APPEND for_most_speed -falign-functions=64)
        # -Os leaves these on, though they add code.
        list(APPEND for_size -fno-caller-saves -fno-jump-tables -fno-move-loop-invariants -fno-optimize-sibling-calls
                             -fno-tree-dominator-opts -fno-tree-fre -fno-tree-loop-im)
    endif()
    include(CheckCCompilerFlag)
    check_c_compiler_flag(-Oz GES_HAS_OZ)
    target_compile_options(ges-runtime PRIVATE "$<$<CONFIG:MinSizeRel>:${for_size};$<$<BOOL:${GES_HAS_OZ}>:-Oz>>")
    # For size, GCC would copy memory with x86 string instructions, which take far longer to start than a call.
    check_c_compiler_flag(-mstringop-strategy=libcall GES_HAS_STRINGOP_STRATEGY)
    if(GES_HAS_STRINGOP_STRATEGY)
        list(APPEND for_size -mstringop-strategy=libcall)
        list(APPEND for_warm_code -mstringop-strategy=libcall)
    endif()

    foreach(source ${sources})
        if(source IN_LIST cold_sources)
            set(options -Os ${for_size} $<$<BOOL:${GES_HAS_OZ}>:-Oz>)
        elseif(source IN_LIST warm_sources)
            set(options ${for_warm_code})
        elseif(source IN_LIST hottest_sources)
            set(options ${for_most_speed})
        else()
            set(options ${for_speed})
        endif()
        set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release,RelWithDebInfo>:${options}>")
    endforeach()
endif()
