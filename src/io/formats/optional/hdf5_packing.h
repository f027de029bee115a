/* Missing and packed values, as the attributes of netCDF and the CF conventions declare them. */
#ifndef LW_IO_FORMATS_OPTIONAL_HDF5_PACKING_H
#define LW_IO_FORMATS_OPTIONAL_HDF5_PACKING_H

#include "io/formats/optional/hdf5_arrays.h"

/* As lw_hdf5_data_set, but with NaN for what is missing, and unpacked. `notes` tells of both. */
lw_status lw_hdf5_unpacked(lw_hdf5_object set, lw_hdf5_value *value, lw_notes *notes,
                           lw_error *err);

#endif
