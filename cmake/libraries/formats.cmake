# matio and HDF5 bring some 35 libraries with them, and loading those takes 10 ms. So they are not
# linked: the library opens them by their sonames when it meets such a file.
option(LAYERWISE_HDF5 "Read MAT and HDF5 files, where matio and HDF5 are found" ON)
if(LAYERWISE_HDF5 AND NOT SKBUILD)
    pkg_check_modules(hdf5 QUIET hdf5)
    pkg_check_modules(matio QUIET matio)
endif()
if(LAYERWISE_HDF5 AND NOT SKBUILD AND hdf5_FOUND AND matio_FOUND)
    foreach(name hdf5 matio)
        find_library(${name}_FILE ${name} HINTS ${${name}_LIBRARY_DIRS} REQUIRED)
        execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_FILE} OUTPUT_VARIABLE about)
        set(soname ${${name}_FILE})
        if(about MATCHES "SONAME +([^\n]+)")
            set(soname ${CMAKE_MATCH_1})
        endif()
        string(TOUPPER ${name} upper)
        list(APPEND hdf5_definitions LW_${upper}_LIBRARY="${soname}")
    endforeach()
    file(GLOB hdf5_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/io/formats/optional/*.c)
    set_source_files_properties(${hdf5_sources} PROPERTIES
        COMPILE_DEFINITIONS "${hdf5_definitions}"
        INCLUDE_DIRECTORIES "${hdf5_INCLUDE_DIRS};${matio_INCLUDE_DIRS}")
endif()
