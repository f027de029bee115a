# Writes generated/NAME.inc, with one line ENTRY(stem) for each C file in FOLDER. Adding a command,
# a model or an experiment is therefore adding a file.
function(layerwise_registry name folder)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    set(lines "")
    foreach(file ${files})
        get_filename_component(stem ${file} NAME_WE)
        string(APPEND lines "ENTRY(${stem})\n")
    endforeach()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${lines}")
endfunction()

layerwise_registry(commands cli/commands)
layerwise_registry(report_kinds src/report/kinds)
layerwise_registry(model_kinds src/model/kinds)
layerwise_registry(experiments experiments/figures)
