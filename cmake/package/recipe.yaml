# The conda package: rattler-build build --recipe cmake/package/recipe.yaml
package:
  name: layerwise
  version: 0.1.0

source:
  path: ../..

build:
  skip: win
  script:
    env:
      LAYERWISE_LIBRARIES: system # here, those of `host` below
    content: ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation -v

requirements:
  build:
    - ${{ compiler("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - scikit-build-core >=0.11
    - hdf5 1.14.* nompi*
    - jansson
    - liblbfgs
    - libmatio
    - libpng
    - libjpeg-turbo
    - libsndfile
    - libutf8proc
    - libzip
    - llvm-openmp
    - openblas 0.3.34.* openmp*
    - popt
    - sleef
    - zlib
  run:
    - python
    - numpy >=1.21
    - libgfortran5
    - liblbfgs
    - popt
  ignore_run_exports:
    from_package:
      # It is compiled in, so NumPy may have any BLAS.
      - if: linux
        then: openblas

tests:
  - files:
      source: [tests/install/first_use.py]
    requirements:
      run: [h5py, scipy]
    script: python tests/install/first_use.py

about:
  summary: Shows what each layer of a deep network does to a task
  license: MIT
  license_file: [LICENSE, NOTICES.md]
