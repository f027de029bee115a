# Names and labels are compared in one Unicode form.
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
target_link_libraries(layerwise_base INTERFACE PkgConfig::utf8proc)
