# Only the experiments read WAV and JPEG files, so only the program links their libraries, and only
# if they are there. libsndfile is LGPL, and so is shared.
function(link_if_found name package source definition)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${package})
    if(${name}_FOUND)
        target_link_libraries(layerwise_program PRIVATE PkgConfig::${name})
        set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS ${definition})
    endif()
endfunction()

link_if_found(sndfile sndfile experiments/data/recordings.c LW_HAS_SNDFILE)
link_if_found(turbojpeg libturbojpeg experiments/data/photographs.c LW_HAS_TURBOJPEG)
