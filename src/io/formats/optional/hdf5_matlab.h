/* MATLAB's variables in an HDF5 file that matio cannot read, as hdf5storage writes them. */
#ifndef LW_IO_FORMATS_OPTIONAL_HDF5_MATLAB_H
#define LW_IO_FORMATS_OPTIONAL_HDF5_MATLAB_H

#include "io/formats/optional/hdf5_arrays.h"

/* A data set with the attribute MATLAB_class: numbers, characters, or a cell of strings. */
lw_status lw_hdf5_matlab_variable(lw_hdf5_object set, lw_hdf5_value *value, lw_error *err);

#endif
