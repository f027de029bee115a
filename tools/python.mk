# PyTorch's tests, and the packages.
.PHONY: test-torch install deb wheel test-matrix

PREFIX ?= /usr/local
DIST ?= dist

# A Python with these packages: the one given, the system's, or one that is set up here.
ifndef TORCH_PYTHON
TORCH_PYTHON = $(shell python3 -c 'import torch, pytest, sklearn, timm, transformers, datasets, onnx, onnxruntime, soundfile' 2>/dev/null && echo python3 || \
	($(MAKE) -s $(BUILD)/torch/ready >&2 && echo $(BUILD)/torch/bin/python))
endif

$(BUILD)/torch/ready: tools/python.mk
	@tools/torch-environment.sh $(@D) datasets matplotlib onnx onnxruntime pandas pytest \
		scikit-learn soundfile timm transformers
	@touch $@

test-torch: all
	$(or $(TORCH_PYTHON),$(error PyTorch could not be installed)) -m pytest -q tests/pytorch

# Under sudo the checkout's owner builds, since files of root's would stop that user's next build.
IS_ROOT = $(filter 0,$(shell id -u))
AS_OWNER = $(and $(IS_ROOT),$(SUDO_USER),sudo -u $(shell stat -c %U .))

install:
	@$(and $(IS_ROOT),tools/setup.sh build)
	@$(AS_OWNER) $(MAKE) --no-print-directory all BUILD=$(BUILD)
	cmake --install $(BUILD) --prefix $(PREFIX)
	@chown --reference=$(BUILD) $(BUILD)/install_manifest.txt
	$(and $(IS_ROOT),$(if $(DESTDIR),,ldconfig))

deb: all
	@tools/setup.sh package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/deb
	mkdir -p $(DIST) && cp $(BUILD)/deb/*.deb $(DIST)

$(BUILD)/wheel-tools/ready: tools/python.mk
	@command -v cc >/dev/null && python3 -c 'import ensurepip' || tools/setup.sh build test
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check auditwheel build patchelf
	@touch $@

# The source archive, and the wheel that is built from it. auditwheel finds its manylinux tag.
wheel: $(BUILD)/wheel-tools/ready
	rm -rf $(BUILD)/wheel
	$(<D)/bin/python -m build --outdir $(BUILD)/wheel
	PATH="$(abspath $(<D))/bin:$$PATH" auditwheel repair -w $(DIST) $(BUILD)/wheel/*.whl
	cp $(BUILD)/wheel/*.tar.gz $(DIST)

test-matrix:
	tools/matrix.sh $(LEGS)
