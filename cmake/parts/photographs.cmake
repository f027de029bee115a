# Only the experiments read JPEG files, so only the program links libturbojpeg.
pkg_check_modules(turbojpeg QUIET IMPORTED_TARGET libturbojpeg)
if(turbojpeg_FOUND)
    target_link_libraries(layerwise_program PRIVATE PkgConfig::turbojpeg)
    set_source_files_properties(experiments/data/photographs.c PROPERTIES
        COMPILE_DEFINITIONS LW_HAS_TURBOJPEG)
endif()
