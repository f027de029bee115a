# The program once more, with allocations that fail. It needs AddressSanitizer to see what follows.
if(NOT LAYERWISE_TESTS OR NOT LAYERWISE_SANITIZE OR LAYERWISE_FUZZ)
    return()
endif()
enable_testing()
file(GLOB fault_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/faults/*.c)
add_executable(allocations ${fault_sources} $<TARGET_OBJECTS:layerwise_program>)
target_link_libraries(allocations PRIVATE $<TARGET_PROPERTY:layerwise_program,LINK_LIBRARIES>)
target_link_options(allocations PRIVATE
    LINKER:--wrap=main,--wrap=cli_parse,--wrap=cli_call_free,--wrap=fsync
    LINKER:--wrap=omp_get_wtime,--wrap=lw_memory_available)
set_target_properties(allocations PROPERTIES RUNTIME_OUTPUT_DIRECTORY programs)
add_test(NAME allocations COMMAND allocations ${PROJECT_SOURCE_DIR}/tests)
# The sanitizer calls malloc before it is ready for instrumented code.
set_source_files_properties(tests/faults/heap.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
