#!/bin/sh
# Makes a Python environment in FOLDER with PyTorch and the given pip packages:
#     tools/torch-environment.sh FOLDER PACKAGE...
# conda-forge's build for the CPU is preferred, as pip's brings gigabytes of CUDA with it.
set -eu
folder=$(realpath -m "$1")
shift

if command -v micromamba >/dev/null; then
    case " $* " in *" timm "*) vision='torchvision=*=cpu*' ;; *) vision= ;; esac
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        python=3.11 pip pytorch-cpu ${vision:+"$vision"}
else
    python3 -m venv "$folder"
fi
"$folder/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check torch "$@"
