# The examples of the flow graph check what they have learned, so they run as tests. They link the
# shared library, as a user's program does.
if(LAYERWISE_TESTS)
    enable_testing()
    foreach(example neuron recursive_net chain_crf)
        add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/c/${example}.c)
        target_link_libraries(${example} PRIVATE layerwise layerwise_base)
        set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY programs)
        add_test(NAME example_${example} COMMAND ${example})
    endforeach()
endif()
