# glibc has iconv built in. Elsewhere, and in conda's environments, it is a library.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
    target_link_libraries(layerwise_base INTERFACE ${ICONV_LIBRARY})
endif()

# matio and HDF5 bring some 35 libraries with them, and loading those takes 10 ms. So they are not
# linked: the library opens them by their sonames when it meets such a file.
option(LAYERWISE_HDF5 "Read MAT and HDF5 files" ON)
if(NOT LAYERWISE_HDF5)
    return()
endif()
foreach(name hdf5 matio)
    pkg_check_modules(${name} QUIET ${name}) # conda's builds are found without it
    find_path(${name}_HEADERS ${name}.h HINTS ${${name}_INCLUDE_DIRS} PATH_SUFFIXES hdf5/serial)
    find_library(${name}_FILE ${name} HINTS ${${name}_LIBRARY_DIRS} PATH_SUFFIXES hdf5/serial)
    if(NOT ${name}_HEADERS OR NOT ${name}_FILE)
        message(FATAL_ERROR "${name} was not found. Install its development files, or give "
            "-DLAYERWISE_HDF5=OFF to do without MAT and HDF5 files.")
    endif()
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_FILE} OUTPUT_VARIABLE about)
    set(soname ${${name}_FILE})
    if(about MATCHES "SONAME +([^\n]+)")
        set(soname ${CMAKE_MATCH_1})
    elseif(about MATCHES "LC_ID_DYLIB[^@]*(@rpath/[^ ]+)")
        set(soname ${CMAKE_MATCH_1})
    endif()
    list(APPEND opened_on_demand ${soname})
    if(bundled_from AND NOT APPLE)
        string(REPLACE .so -layerwise.so soname ${soname}) # as tools/bundle.py names its copy
    endif()
    string(TOUPPER ${name} upper)
    list(APPEND hdf5_definitions LW_${upper}_LIBRARY="${soname}")
endforeach()
file(GLOB hdf5_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/io/formats/optional/*.c)
set_source_files_properties(${hdf5_sources} PROPERTIES
    COMPILE_DEFINITIONS "${hdf5_definitions}"
    INCLUDE_DIRECTORIES "${hdf5_HEADERS};${matio_HEADERS};${hdf5_INCLUDE_DIRS}")
