# What `cmake --install` and the .deb hold.
if(SKBUILD)
    return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(summary "Shows what each layer of a deep network does to a task")
set(staged ${PROJECT_BINARY_DIR}/package)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS layerwise_program)
install(TARGETS layerwise EXPORT layerwise INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md NOTICES.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)
get_filename_component(notice /usr/share/doc/libopenblas-openmp-dev/copyright REALPATH)
install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/bundled RENAME openblas.txt OPTIONAL)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

# Both package files find the library from where they lie, so that any --prefix works.
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/layerwise)
install(EXPORT layerwise NAMESPACE layerwise:: FILE layerwise-config.cmake
    DESTINATION ${cmake_folder})
write_basic_package_version_file(${staged}/layerwise-config-version.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/layerwise-config-version.cmake DESTINATION ${cmake_folder})
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(cmake/package/layerwise.pc.in ${staged}/layerwise.pc @ONLY)
install(FILES ${staged}/layerwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET layerwise_program POST_BUILD VERBATIM
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:layerwise_program> -DFOLDER=${staged}
            -P ${PROJECT_SOURCE_DIR}/cmake/package/document.cmake)
    install(FILES ${staged}/layerwise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${staged}/layerwise DESTINATION ${data}/bash-completion/completions)
    install(FILES ${staged}/_layerwise DESTINATION ${data}/zsh/site-functions)
    install(FILES ${staged}/layerwise.fish DESTINATION ${data}/fish/vendor_completions.d)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${summary})
set(CPACK_PACKAGE_DESCRIPTION "The command, the C library and its headers.")
set(CPACK_PACKAGE_CONTACT "The layerwise project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# These are opened on demand, so dpkg-shlibdeps does not see them.
foreach(library ${hdf5_FILE} ${matio_FILE})
    get_filename_component(library ${library} REALPATH)
    execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    list(APPEND on_demand ${owner})
endforeach()
list(APPEND on_demand curl) # for `data fetch`
list(JOIN on_demand ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package/deb.cmake)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
