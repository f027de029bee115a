# Read by cpack. The module for mpirun links Open MPI, but is loaded only under mpirun, which brings
# that library itself. So the package does not depend on it.
set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps -xlibopenmpi3 -xlibopenmpi3t64 -xlibopenmpi40)
