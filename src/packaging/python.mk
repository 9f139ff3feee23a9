# The Python package, and its wheel.

PACKAGE = $(BUILD)/python/beamcam
PACKAGE_LIBRARIES = $(SONAME) $(TOOLKIT_SONAME) $(if $(NVCC),libbeamcam-cuda.so)
TOOLS = $(BUILD)/tools
# One that has cffi. pip gives its own.
FFI_PYTHON ?= $(TOOLS)/bin/python
WHEEL_FOLDER ?= $(BUILD)
UNPACKED = $(BUILD)/wheel/beamcam-$(VERSION)

.PHONY: python wheel check-libraries

python: $(PACKAGE_LIBRARIES:%=$(BUILD)/%) $(if $(filter $(TOOLS)/%,$(FFI_PYTHON)),$(TOOLS)/ready) ## build the Python package in build/python
	@rm -rf $(PACKAGE) && mkdir -p $(PACKAGE)
	@cp src/python/beamcam/*.py src/python/beamcam/py.typed $(PACKAGE_LIBRARIES:%=$(BUILD)/%) $(PACKAGE)
	@"$(FFI_PYTHON)" src/python/make_ffi.py $(PACKAGE)/_ffi.py >/dev/null

check-libraries:
	@pkg-config --print-errors --exists $(MODULES) fftw3f lapacke && [ -e "$(FONT)" ] || { echo \
		"Building beamcam needs these packages, which \`make deps\` installs: build-essential" \
		"pkg-config fonts-dejavu-core $(LIBRARIES)" >&2; exit 1; }

wheel: $(TOOLS)/ready ## make a Python wheel that carries its libraries, in the build folder
	rm -rf $(BUILD)/wheel "$(WHEEL_FOLDER)"/beamcam-$(VERSION)-*.whl
	BEAMCAM_BUILD=$(BUILD) $(TOOLS)/bin/pip wheel -q --no-deps --no-build-isolation -w $(BUILD)/wheel .
	$(TOOLS)/bin/wheel unpack -d $(BUILD)/wheel $(BUILD)/wheel/*.whl
	PATH="$(abspath $(TOOLS))/bin:$$PATH" python src/packaging/wheel_libraries.py $(UNPACKED) "$(FONT)" "$(NVCC)"
	sed -i "/^Tag:/s/-linux_/-manylinux_$$(getconf GNU_LIBC_VERSION | cut -d' ' -f2 | tr . _)_/" \
		$(UNPACKED)/*.dist-info/WHEEL
	$(TOOLS)/bin/wheel pack -d "$(WHEEL_FOLDER)" $(UNPACKED)

$(TOOLS)/ready: src/packaging/requirements.txt | $(filter deps,$(MAKECMDGOALS))
	python3 -m venv $(@D)
	$(@D)/bin/pip install -q --disable-pip-version-check -r $<
	touch $@
