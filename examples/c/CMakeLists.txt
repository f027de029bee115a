# Builds the examples against an installed layerwise:
#     cmake -S examples/c -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.18)
project(layerwise_examples C)

find_package(layerwise 0.1 REQUIRED)

file(GLOB examples *.c)
foreach(example ${examples})
    get_filename_component(name ${example} NAME_WE)
    add_executable(${name} ${example})
    target_link_libraries(${name} PRIVATE layerwise::layerwise m)
endforeach()
