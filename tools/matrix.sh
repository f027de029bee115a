#!/bin/bash
# Builds and tests the other platforms, on Debian 12 for x86-64:
#     tools/matrix.sh [clang oldest arm pythons deb wheel archive git rootless]
# Each leg works in $BUILD/matrix, and leaves a log there.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${BUILD:=build}" "${VENV:=$BUILD/venv}"
work=$(realpath -m "$BUILD/matrix")

# c_tests NAME CMAKE_OPTION...
c_tests() {
    local folder=$work/$1
    shift
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DLAYERWISE_TESTS=ON \
        -DLAYERWISE_MPI=OFF -DCMAKE_C_FLAGS_RELEASE=-O1 "$@"
    cmake --build "$folder" -- -k 0
    ctest --test-dir "$folder" --output-on-failure
}

# from_sysroot NAME RELEASE ARCHITECTURE TRIPLE OPENBLAS_BUILD CMAKE_OPTION...
from_sysroot() {
    local name=$1 root=$work/$1-libraries triple=$4
    local libraries=$root/usr/lib/$triple:$root/lib/$triple
    tools/sysroot.sh "$root" "$2" "$3" libcmocka-dev "libopenblas-$5-dev" \
        $(awk '/^(lib|zlib).*-dev .*build/ && !/openblas/ { print $1 }' tools/packages.txt)
    export PKG_CONFIG_SYSROOT_DIR=$root
    export PKG_CONFIG_LIBDIR=$root/usr/lib/$triple/pkgconfig:$root/usr/lib/$triple/openblas-$5/pkgconfig
    shift 5
    local search="-Wl,--disable-new-dtags,-rpath,$libraries,-rpath-link,$libraries"
    LDFLAGS=$search CFLAGS="-isystem $root/usr/include -isystem $root/usr/include/$triple" \
        c_tests "$name" -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER "$@"
}

# The commands' tests of memory caps, MAT and HDF5, which lean most on the libraries' versions.
command_tests() {
    BUILD=$work/$1 "$VENV/bin/pytest" -q tests/cli/test_machine.py tests/cli/test_mat_hdf5.py
}

# Clang and LLVM's OpenMP, with the shared OpenBLAS that has threads of its own.
leg_clang() {
    from_sysroot clang bookworm amd64 x86_64-linux-gnu pthread -DCMAKE_C_COMPILER=clang \
        -DLAYERWISE_PRIVATE_OPENBLAS=OFF
}

# None of Debian 11's libraries is newer than Ubuntu 22.04's.
leg_oldest() {
    from_sysroot oldest bullseye amd64 x86_64-linux-gnu openmp
    command_tests oldest
}

leg_arm() {
    from_sysroot arm bookworm arm64 aarch64-linux-gnu openmp -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-cpu;cortex-a72;-L;/usr/aarch64-linux-gnu"
}

# python_tests oldest|newest REQUIREMENT...
python_tests() {
    local python=$work/$1-python/bin/python
    "$VENV/bin/python" tools/conda_forge.py "$work/$1-python" "$1-python"
    shift
    "$python" -m ensurepip
    "$python" -m pip install --quiet --no-compile pytest pandas scikit-learn "$@"
    "$python" -m pytest -q tests/python/test_{package,one_package,process}.py
}

leg_pythons() {
    make all
    "$VENV/bin/python" -m pip install --quiet py-rattler
    python_tests oldest 'numpy==1.21.*' 'matplotlib==3.6.*'
    python_tests newest numpy matplotlib
}

leg_deb() {
    make deb DIST="$work/dist"
    LAYERWISE_DIST=$work/dist "$VENV/bin/pytest" -q tests/install
}

# Runs a script as a user without rights, on a read-only Debian 11 that has a compiler, Python 3.9,
# git and make, and none of our libraries. ~/layerwise is a clone of the last commit.
# pip builds without optimising, to save time.
as_guest() {
    local root=$work/bare home=$work/home
    tools/sysroot.sh "$root" bullseye amd64 gcc libc6-dev python3-venv python3-pip git make \
        bash coreutils dash findutils grep sed libc-bin
    ln -sf gcc "$root/usr/bin/cc"
    mkdir -p "$root"/{dev,proc,tmp,home,etc/ssl/certs} "$home"
    touch "$root"/etc/{hosts,resolv.conf}
    echo "guest:x:1000:1000::/home:/bin/sh" >"$root/etc/passwd"
    echo "guest:x:1000:" >"$root/etc/group"
    [ -d "$home/layerwise" ] || git init --quiet "$home/layerwise"
    git -C "$home/layerwise" fetch --quiet "$PWD" HEAD
    git -C "$home/layerwise" reset --quiet --hard FETCH_HEAD
    local certificates=/etc/ssl/certs/ca-certificates.crt
    bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --ro-bind "$root" / --dev /dev \
        --ro-bind /proc /proc --tmpfs /tmp --bind "$home" /home --chdir /home \
        --ro-bind /etc/hosts{,} --ro-bind /etc/resolv.conf{,} --ro-bind /etc/ssl/certs{,} \
        env -i HOME=/home PATH=/usr/bin:/bin PIP_CERT=$certificates SSL_CERT_FILE=$certificates \
        CMAKE_ARGS=-DCMAKE_C_FLAGS_RELEASE=-O0 \
        bash -euxc "$1"
}

# pip_install REQUIREMENT: in a new environment, and tried outside the checkout
pip_install() {
    as_guest "python3 -m venv /tmp/venv
        /tmp/venv/bin/pip install --no-compile $1 h5py scipy
        /tmp/venv/bin/python layerwise/tests/install/first_use.py
        /tmp/venv/bin/python layerwise/tests/guest.py"
}

leg_wheel() {
    as_guest "rm -rf dist; make -C layerwise wheel BUILD=/tmp/build DIST=/home/dist"
    pip_install "dist/*.whl"
}

leg_archive() {
    [ -d "$work/home/dist" ] || leg_wheel
    pip_install "dist/*.tar.gz"
}

leg_git() {
    pip_install git+file:///home/layerwise
}

# conda-forge's compiler and libraries, which are the newest: cmocka 2 among them.
leg_rootless() {
    as_guest "make -C layerwise demo test PYTEST_ADDOPTS='${PYTEST_ADDOPTS:-}'"
}

[ $# -gt 0 ] || set -- clang oldest arm pythons deb wheel archive git rootless
tools/setup.sh build test matrix
make --no-print-directory --silent "$VENV/ready"
mkdir -p "$work"
failed=0
for leg in "$@"; do
    # In the background, because `set -e` does not hold inside a condition.
    "leg_$leg" >"$work/$leg.log" 2>&1 &
    if wait $!; then echo "$leg: passed"; else echo "$leg: FAILED, see $work/$leg.log" && failed=1; fi
done
exit $failed
