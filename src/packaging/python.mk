# The Python package, and its wheel.

PACKAGE = $(BUILD)/python/beamcam
PACKAGE_LIBRARIES = $(SONAME) $(TOOLKIT_SONAME) $(if $(NVCC),libbeamcam-cuda.so)
TOOLS = $(BUILD)/tools
# One that has cffi. pip gives its own.
FFI_PYTHON ?= $(TOOLS)/bin/python
WHEEL_FOLDER ?= $(BUILD)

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
	PATH="$(abspath $(TOOLS))/bin:$$PATH" auditwheel repair --strip --exclude 'libcufft.so*' \
		-w $(BUILD)/wheel/whole $(BUILD)/wheel/*.whl 2>$(BUILD)/wheel/log || { cat $(BUILD)/wheel/log; exit 1; }
	$(TOOLS)/bin/wheel unpack -d $(BUILD)/wheel $(BUILD)/wheel/whole/*.whl
	$(TOOLS)/bin/python src/packaging/wheel_licences.py $(BUILD)/wheel/beamcam-$(VERSION) \
		$(BUILD)/$(TOOLKIT_SONAME) "$(FONT)" "$(NVCC)"
	$(TOOLS)/bin/wheel pack -d "$(WHEEL_FOLDER)" $(BUILD)/wheel/beamcam-$(VERSION)

$(TOOLS)/ready: src/packaging/requirements.txt | $(filter deps,$(MAKECMDGOALS))
	python3 -m venv $(@D)
	$(@D)/bin/pip install -q --disable-pip-version-check -r $<
	touch $@
