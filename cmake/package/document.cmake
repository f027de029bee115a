# Writes the manual page and the completion scripts that PROGRAM prints into FOLDER.
function(write file)
    execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_FILE ${FOLDER}/${file} RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "layerwise ${ARGN} failed")
    endif()
endfunction()

file(MAKE_DIRECTORY ${FOLDER})
write(layerwise.1 manual)
write(layerwise completion bash)
write(_layerwise completion zsh)
write(layerwise.fish completion fish)
