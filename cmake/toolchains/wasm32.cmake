# WebAssembly with WASI, from Debian's clang, lld, wasi-libc and libclang-rt-14-dev-wasm32.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
# The default stack is 64 KiB. Placed first in memory, it traps when it overflows instead of overwriting data.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-z,stack-size=262144 -Wl,--stack-first")
set(CMAKE_FIND_ROOT_PATH /usr/lib/wasm32-wasi)
include(${CMAKE_CURRENT_LIST_DIR}/Target.cmake)
