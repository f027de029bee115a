# What the wheel holds: the library, the program and all that they load, in one folder.
if(NOT SKBUILD)
    return()
endif()

# A wheel cannot hold links, so the library has one name.
set_property(TARGET layerwise PROPERTY VERSION)
set_property(TARGET layerwise PROPERTY SOVERSION)
install(TARGETS layerwise layerwise_program DESTINATION layerwise/lib COMPONENT wheel)
install(PROGRAMS cmake/package/launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME layerwise
    COMPONENT wheel)

if(NOT bundled_from)
    set_target_properties(layerwise layerwise_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    return()
endif()
set_target_properties(layerwise layerwise_program PROPERTIES
    INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(CODE "
    execute_process(RESULT_VARIABLE failed COMMAND [[${Python_EXECUTABLE}]]
        [[${PROJECT_SOURCE_DIR}/tools/bundle.py]] [[${bundled_from}]]
        \"\${CMAKE_INSTALL_PREFIX}/layerwise/lib\" [[${SKBUILD_METADATA_DIR}/licenses/bundled]]
        ${opened_on_demand})
    if(failed)
        message(FATAL_ERROR \"The libraries could not be put in the wheel.\")
    endif()" COMPONENT wheel)
