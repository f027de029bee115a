if(SKBUILD AND NOT "$ENV{LAYERWISE_LIBRARIES}" STREQUAL "system")
    include(${CMAKE_CURRENT_LIST_DIR}/conda_forge.cmake)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET jansson libzip zlib sleef)

# Debian's shared OpenBLAS resolves to the pthreads build when that is installed too, and NumPy may
# have loaded a third under the same name. A private static copy of the OpenMP build avoids both.
option(LAYERWISE_PRIVATE_OPENBLAS "Link OpenBLAS's static OpenMP build, where it is found" ON)
find_library(OPENBLAS_STATIC libopenblas.a PATH_SUFFIXES openblas-openmp)
if(LAYERWISE_PRIVATE_OPENBLAS AND OPENBLAS_STATIC AND NOT APPLE) # whose linker has no --wrap
    file(STRINGS ${OPENBLAS_STATIC} private_openblas REGEX "^GOMP_parallel" LIMIT_COUNT 1)
endif()
if(private_openblas)
    find_path(OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-openmp REQUIRED)
    find_library(FORTRAN_RUNTIME NAMES libgfortran.so.5 gfortran REQUIRED)
    target_include_directories(layerwise_base SYSTEM INTERFACE ${OPENBLAS_INCLUDE})
    target_link_libraries(layerwise_base INTERFACE ${OPENBLAS_STATIC} ${FORTRAN_RUNTIME})
    # src/linalg/private_openblas.c
    foreach(call blas_thread_init blas_thread_shutdown_ goto_set_num_threads exec_blas
            blas_level3_thread_enter blas_level3_thread_leave)
        target_link_options(layerwise_base INTERFACE LINKER:--wrap=${call})
    endforeach()
    target_link_options(layerwise_base INTERFACE LINKER:--undefined=__wrap_exec_blas)
    target_compile_definitions(layerwise_base INTERFACE LW_PRIVATE_OPENBLAS)
else()
    pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
    target_link_libraries(layerwise_base INTERFACE PkgConfig::openblas)
endif()

target_link_libraries(layerwise_base INTERFACE PkgConfig::libraries OpenMP::OpenMP_C Threads::Threads
    ${CMAKE_DL_LIBS} m)

# Libraries that one part of the product needs.
file(GLOB more_libraries CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/libraries/*.cmake)
foreach(library ${more_libraries})
    include(${library})
endforeach()
