# Only the experiments read WAV files, so only the program links libsndfile, which is LGPL: shared.
pkg_check_modules(sndfile QUIET IMPORTED_TARGET sndfile)
if(sndfile_FOUND)
    target_link_libraries(layerwise_program PRIVATE PkgConfig::sndfile)
    set_source_files_properties(experiments/data/recordings.c PROPERTIES
        COMPILE_DEFINITIONS LW_HAS_SNDFILE)
endif()
