# Defines the targets ges-xxhash and ges-utf8proc, from the system's copies or else from source.
set(GES_DEPENDENCY_ARCHIVES "" CACHE PATH
    "Build xxHash and utf8proc from the source archives in this folder, which scripts/dependency-archives fills")
set(GES_DEPENDENCY_MIRROR "" CACHE STRING "Download those archives from this URL of a folder, and not from GitHub")

# Downloads a file, or stops with what to install. FetchContent would retry in silence for minutes.
function(ges_download name package url file)
    message(NOTICE "ges: ${name} was not found, so it is downloaded from ${url}")
    file(DOWNLOAD ${url} ${file}.part STATUS status INACTIVITY_TIMEOUT 10 TIMEOUT 20 TLS_VERIFY ON)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
        file(REMOVE ${file}.part)
        message(FATAL_ERROR "${name} was not found, and downloading it failed: ${status}. Install it (Debian: ${package}), "
                            "or set GES_DEPENDENCY_ARCHIVES to a folder with its source archive.")
    endif()
    file(RENAME ${file}.part ${file})
endfunction()

# Unpacks a pinned release, and sets <name>_SOURCE_DIR. `archive` is Debian's name for the very same file.
function(ges_fetch_source name package archive url sha256)
    include(FetchContent)
    string(TOUPPER FETCHCONTENT_SOURCE_DIR_GES_${name} unpacked)
    set(file ${PROJECT_BINARY_DIR}/downloads/${archive})
    set(found "")
    if(EXISTS ${file})
        file(SHA256 ${file} found)
    endif()
    if(GES_DEPENDENCY_MIRROR)
        set(url ${GES_DEPENDENCY_MIRROR}/${archive})
    endif()
    if(GES_DEPENDENCY_ARCHIVES AND EXISTS ${GES_DEPENDENCY_ARCHIVES}/${archive})
        set(file ${GES_DEPENDENCY_ARCHIVES}/${archive})
    elseif(NOT ${unpacked} AND NOT FETCHCONTENT_FULLY_DISCONNECTED AND NOT found STREQUAL sha256)
        ges_download(${name} ${package} ${url} ${file})
    endif()
    message(STATUS "Building ${name} from source")
    # Naming a folder without a CMakeLists.txt keeps the dependency's own options and targets out of the build.
    FetchContent_Declare(ges_${name} URL ${file} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(ges_${name})
    FetchContent_GetProperties(ges_${name} SOURCE_DIR folder)
    set(${name}_SOURCE_DIR ${folder} PARENT_SCOPE)
endfunction()

if(NOT GES_DEPENDENCY_ARCHIVES)
    find_path(GES_XXHASH_INCLUDE_DIR xxhash.h)
    find_path(GES_UTF8PROC_INCLUDE_DIR utf8proc.h)
    find_library(GES_UTF8PROC_LIBRARY NAMES utf8proc utf8proc_static)
endif()

add_library(ges-xxhash INTERFACE)
if(GES_XXHASH_INCLUDE_DIR AND NOT GES_DEPENDENCY_ARCHIVES)
    target_include_directories(ges-xxhash SYSTEM INTERFACE ${GES_XXHASH_INCLUDE_DIR})
else()
    ges_fetch_source(xxhash libxxhash-dev xxhash_0.8.1.orig.tar.gz
                     https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.1.tar.gz
                     3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c)
    target_include_directories(ges-xxhash SYSTEM INTERFACE ${xxhash_SOURCE_DIR})
endif()

if(NOT GES_BUILD_COMPILER OR NOT (GES_BUILD_CLI OR GES_BUILD_TESTS))
    # Only the command and the tests use utf8proc.
elseif(GES_UTF8PROC_INCLUDE_DIR AND GES_UTF8PROC_LIBRARY AND NOT GES_DEPENDENCY_ARCHIVES)
    add_library(ges-utf8proc INTERFACE)
    target_include_directories(ges-utf8proc SYSTEM INTERFACE $<BUILD_INTERFACE:${GES_UTF8PROC_INCLUDE_DIR}>)
    target_link_libraries(ges-utf8proc INTERFACE $<BUILD_INTERFACE:${GES_UTF8PROC_LIBRARY}>)
    if(GES_UTF8PROC_LIBRARY MATCHES "utf8proc_static")
        target_compile_definitions(ges-utf8proc INTERFACE UTF8PROC_STATIC)
    endif()
else()
    ges_fetch_source(utf8proc libutf8proc-dev utf8proc_2.8.0.orig.tar.gz
                     https://github.com/JuliaStrings/utf8proc/archive/refs/tags/v2.8.0.tar.gz
                     a0a60a79fe6f6d54e7d411facbfcc867a6e198608f2cd992490e46f04b1bcecc)
    add_library(ges-utf8proc STATIC EXCLUDE_FROM_ALL ${utf8proc_SOURCE_DIR}/utf8proc.c)
    set_target_properties(ges-utf8proc PROPERTIES C_STANDARD 99 C_VISIBILITY_PRESET hidden)
    target_include_directories(ges-utf8proc SYSTEM PUBLIC $<BUILD_INTERFACE:${utf8proc_SOURCE_DIR}>)
    target_compile_definitions(ges-utf8proc PUBLIC UTF8PROC_STATIC)
endif()

# Only tools use Jansson, and they do without it.
find_path(GES_JANSSON_INCLUDE_DIR jansson.h)
find_library(GES_JANSSON_LIBRARY jansson)
if(GES_JANSSON_INCLUDE_DIR AND GES_JANSSON_LIBRARY)
    add_library(ges-jansson INTERFACE)
    target_include_directories(ges-jansson SYSTEM INTERFACE ${GES_JANSSON_INCLUDE_DIR})
    target_link_libraries(ges-jansson INTERFACE ${GES_JANSSON_LIBRARY})
    target_compile_definitions(ges-jansson INTERFACE GES_HAVE_JANSSON)
endif()
