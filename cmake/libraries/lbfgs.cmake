# Logistic fits. Debian's liblbfgs has no pkg-config file.
find_library(LBFGS_LIBRARY lbfgs REQUIRED)
find_path(LBFGS_INCLUDE lbfgs.h REQUIRED)
target_include_directories(layerwise_base SYSTEM INTERFACE ${LBFGS_INCLUDE})
target_link_libraries(layerwise_base INTERFACE ${LBFGS_LIBRARY})
