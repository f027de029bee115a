# Under pip, the C libraries come from conda-forge, so that a compiler is all the machine needs.
# This sets `bundled_from` to the folder that they are in; parts/wheel.cmake takes them from there.
set(prefix ${PROJECT_BINARY_DIR}/conda)
execute_process(RESULT_VARIABLE failed
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/conda_forge.py ${prefix} library)
if(failed)
    message(WARNING "The C libraries could not be fetched from conda-forge, so the system's are "
        "tried. Name a mirror in LAYERWISE_CHANNEL, or install what tools/packages.txt marks `build`.")
    return()
endif()

set(bundled_from ${prefix})
list(PREPEND CMAKE_PREFIX_PATH ${prefix})
set(PKG_CONFIG_EXECUTABLE ${prefix}/bin/pkg-config CACHE FILEPATH "" FORCE)
set(ENV{PKG_CONFIG_PATH} ${prefix}/lib/pkgconfig)

# The OpenMP runtime comes from there too: the machine's may be too old, or missing as with Clang.
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    set(OpenMP_C_FLAGS "-Xclang -fopenmp")
    set(OpenMP_C_LIB_NAMES omp)
else()
    set(OpenMP_C_FLAGS -fopenmp)
    set(OpenMP_C_LIB_NAMES gomp)
endif()
set(OpenMP_C_INCLUDE_DIR ${prefix}/include)
set(OpenMP_${OpenMP_C_LIB_NAMES}_LIBRARY
    ${prefix}/lib/lib${OpenMP_C_LIB_NAMES}${CMAKE_SHARED_LIBRARY_SUFFIX})
