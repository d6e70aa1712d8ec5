# Everything that `cmake --install` copies. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(libraries GLOBAL PROPERTY GES_LIBRARIES)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ges)

# Lets an installed file in `folder` find our shared libraries.
function(ges_find_libraries_from target folder)
    if(BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH)
        file(RELATIVE_PATH way ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
        set_target_properties(${target} PROPERTIES INSTALL_RPATH "$<IF:$<BOOL:${APPLE}>,@loader_path,$ORIGIN>/${way}")
    endif()
endfunction()

function(ges_install_pkg_config target)
    get_target_property(description ${target} GES_DESCRIPTION)
    file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "\${prefix}" OUTPUT_VARIABLE libdir)
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY "\${prefix}" OUTPUT_VARIABLE includedir)

    get_property(requires TARGET ${target} PROPERTY GES_REQUIRES)
    list(JOIN requires " " requires)
    set(libs -l${target})
    # In Libs, not Libs.private: with only static libraries installed, a plain `pkg-config --libs` has to work.
    if(target STREQUAL "ges-runtime" AND GES_MATH_LIBRARY AND NOT BUILD_SHARED_LIBS)
        list(APPEND libs -l${GES_MATH_LIBRARY})
    elseif(target STREQUAL "ges-debug" AND NOT BUILD_SHARED_LIBS)
        list(APPEND libs ${GES_JANSSON_LIBRARY})
    endif()
    list(JOIN libs " " libs)
    configure_file(cmake/library.pc.in pkgconfig/${target}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS ${libraries} EXPORT ges-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(library ${libraries})
    ges_find_libraries_from(${library} ${CMAKE_INSTALL_FULL_LIBDIR})
    ges_install_pkg_config(${library})
endforeach()

file(GLOB headers CONFIGURE_DEPENDS include/ges/*.h include/ges/*.def)
get_property(left_out GLOBAL PROPERTY GES_LIBRARIES_LEFT_OUT)
foreach(part compiler ${left_out})
    if(NOT TARGET ges-${part})
        list(FILTER headers EXCLUDE REGEX "/${part}\\.h$")
    endif()
endforeach()
if(NOT TARGET ges-compiler)
    list(FILTER headers EXCLUDE REGEX "/syntax\\.h$")
endif()
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ges)
install(DIRECTORY include/ges DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY include/ges/native ${PROJECT_BINARY_DIR}/include/ges/native DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ges)

if(TARGET ges)
    ges_find_libraries_from(ges ${CMAKE_INSTALL_FULL_BINDIR})
    install(TARGETS ges EXPORT ges-targets)
    install(FILES docs/ges.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(DIRECTORY editors DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/ges)
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ges)
if(TARGET ges AND utf8proc_SOURCE_DIR)
    install(FILES ${utf8proc_SOURCE_DIR}/LICENSE.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ges
            RENAME LICENSE-utf8proc.md)
endif()

install(EXPORT ges-targets NAMESPACE ges:: DESTINATION ${package_folder})
configure_package_config_file(cmake/ges-config.cmake.in package/ges-config.cmake INSTALL_DESTINATION ${package_folder}
                              NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/ges-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/ges-config.cmake ${PROJECT_BINARY_DIR}/package/ges-config-version.cmake
              cmake/Programs.cmake DESTINATION ${package_folder})
