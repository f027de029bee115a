# Figures embed their images as PNG.
pkg_check_modules(report_png REQUIRED IMPORTED_TARGET libpng)
target_link_libraries(layerwise_base INTERFACE PkgConfig::report_png)

# The page's style sheet and script, as the initialisers of C strings.
foreach(asset page.css page.js)
    set(source ${PROJECT_SOURCE_DIR}/src/report/${asset})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
