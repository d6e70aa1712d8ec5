// What the CMake build says with flags, said in the source, since ges.c is compiled with the flags of its user.

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "GES must be built without fast-math or any part of it. Give ges.c the flag -fno-fast-math, or /fp:precise."
#endif
_Static_assert(sizeof 0.1 == sizeof(double), "GES must be built without -fsingle-precision-constant.");

#if defined(__clang__)
// Under -ffp-contract=fast Clang ignores FP_CONTRACT, but fuses nothing whose exceptions it must keep. It also
// refuses that request under the parts of fast-math that define no macro.
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(except, on) // GES must be built without fast-math or any part of it.
#pragma float_control(precise, on)
#pragma STDC FP_CONTRACT OFF
// Objects are read through more than one type, and Clang has no pragma for -fno-strict-aliasing.
#define GES_MAY_ALIAS __attribute__((may_alias))
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-strict-aliasing")
// These are for the interpreter's speed: see runtime/CMakeLists.txt.
#pragma GCC optimize("no-tree-slp-vectorize", "no-gcse", "no-crossjumping", "no-code-hoisting", "no-tree-pre")
#pragma GCC optimize("no-reorder-blocks-and-partition")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

// Headers are now part of the main file, where what a build does not use of them would be reported.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#endif
// Inlining across files shows GCC paths that cannot be taken, and it warns about those.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#if __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
#endif

#define GES_BUILDING_RUNTIME
