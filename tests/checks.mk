# The tests, the benchmarks and the other checks.

CARD := $(call objects,tests/support/card/*.c)
ROOMS = kernels imager io toolkit live display cli
TESTS := $(call objects,tests/*.c $(ROOMS:%=tests/%/*.c) tests/support/*.c tests/fuzz/targets.c)
FUZZER := $(call objects,tests/fuzz/*.c)
FAILING := $(call objects,tests/support/failing/*.c)
LAUNCHES := $(call objects,tests/kernels/*.cu)
VOLUME := $(call objects,tests/bench/volume.c)
STAND_INS := $(call objects,tests/support/standin/*.c)
TEST_PROGRAMS = $(addprefix $(BUILD)/,beamcam-tests beamcam-failing paced-card.so \
	standin/libcuda.so.1 standin/libbeamcam-cuda.so gpu-arch $(if $(NVCC),beamcam-launches))

PYTEST = BEAMCAM_PROGRAM=$(abspath $(BUILD))/beamcam PYTHONPATH=$(abspath $(BUILD))/python \
	MPLBACKEND=agg $(TOOLS)/bin/pytest -q

.PHONY: test test-python test-commands test-installs test-programs kernel-objects list-libraries fuzz bench profile portability lint

test-programs: $(BUILD)/beamcam $(TEST_PROGRAMS)

test: all test-programs $(if $(ONLY),,python) ## run the tests; ONLY=group or ONLY=room runs some
	$(BUILD)/beamcam-tests $(ONLY)
	$(if $(ONLY),,$(PYTEST))

test-python: all python ## run only the Python package's tests; ONLY=word runs some
	$(PYTEST) tests/python -k "$(ONLY)"

# The package is not built for these, so its warning filter is dropped.
test-commands: all $(BUILD)/paced-card.so $(TOOLS)/ready ## run only the tests of serve and of talkers; ONLY=word runs some
	$(PYTEST) -o filterwarnings=error tests/web tests/talkers -k "$(ONLY)"

test-installs: wheel ## install the Python package in each way; ONLY=way runs some
	tests/python/installs "$(WHEEL_FOLDER)"/beamcam-$(VERSION)-*.whl $(ONLY)

fuzz: ## run libFuzzer on each parser; ONLY=name runs some, SECONDS=600 each (needs clang)
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CODE="-fopenmp-simd -Wno-pass-failed" $(BUILD)/fuzz/beamcam-fuzz \
		CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
	tests/fuzz/run $(BUILD)/fuzz $(or $(SECONDS),600) $(ONLY)

bench: all python $(BUILD)/paced-card.so $(BUILD)/beamcam-volume $(BUILD)/venv/ready ## time beamcam beside its peers; ONLY=part runs some
	PYTHONPATH=$(abspath $(BUILD))/python:tests/web:tests/talkers $(BUILD)/venv/bin/python tests/bench/compare.py $(BUILD)/beamcam $(ONLY)

profile: all $(BUILD)/gpu-arch ## print each CUDA kernel's time, occupancy and bank conflicts (needs ncu or nvprof)
	PATH="$$PATH:$(dir $(NVCC))" tests/bench/profile $(BUILD)/beamcam

portability: ## build for old and new Jetsons, and test as arm64; ONLY=part runs some (needs micromamba)
	MAKEFLAGS=-j$$(nproc) MAKELEVEL= NVCC=$(NVCC) tests/portability/run $(BUILD)/portability $(ONLY)

kernel-objects: $(PLUGIN)

list-libraries:
	@echo $(LIBRARIES)

SOURCES = $(shell find src kernels display tests docs -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
TYPED_PYTHON = src/python src/packaging tests/bench tests/portability tests/web/serving.py \
	tests/talkers/rooms.py
TIDIED_C = $(patsubst %,tidy/%,$(filter %.c,$(SOURCES)))
TIDIED_CUDA = $(if $(NVCC),$(patsubst %,tidy/%,$(filter %.cu,$(SOURCES))))
TIDIED = $(TIDIED_C) $(TIDIED_CUDA)
.PHONY: $(TIDIED)

lint: $(TIDIED) $(TOOLS)/ready ## check format, style and types (needs clang-format, clang-tidy, eslint, tsc)
	@clang-format --dry-run --Werror $(SOURCES)
	$(TOOLS)/bin/ruff check --no-cache $(TYPED_PYTHON) tests/python tests/web tests/talkers
	$(TOOLS)/bin/ruff format --no-cache --check $(TYPED_PYTHON) tests/python tests/web tests/talkers
	$(TOOLS)/bin/mypy --cache-dir $(BUILD)/mypy $(TYPED_PYTHON)
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix --max-warnings 0 display/web/page
	tsc -p display/web/page/jsconfig.json

$(TIDIED_C): tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) $(WARNINGS) -fopenmp-simd -Isrc -DVECTOR_TABLE=vector_baseline

# An older clang's own CUDA headers ask for texture references, which CUDA 12 removed.
$(TIDIED_CUDA): tidy/%:
	@mkdir -p $(BUILD)/tidy && touch $(BUILD)/tidy/texture_fetch_functions.h
	@clang-tidy --quiet $* -- -x cuda --cuda-host-only -nocudalib -std=c++14 -I. -I$(BUILD)/tidy \
		--cuda-path=$(dir $(NVCC)).. -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ -Wno-unknown-cuda-version

# The tests hold the library's objects, and find the plug-in through the same $ORIGIN.
$(BUILD)/beamcam-tests: $(TESTS) $(sort $(LIBRARY) $(TOOLKIT))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN' -lcmocka \
		$(PROGRAM_LIBS) $(TOOLKIT_LIBS) $(LIBRARY_LIBS)

$(BUILD)/beamcam-fuzz: $(FUZZER) $(sort $(LIBRARY) $(TOOLKIT))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(TOOLKIT_LIBS) $(LIBRARY_LIBS)

# The whole program again, with each of its own allocations going through tests/support/failing.
WRAPPED = main malloc calloc realloc posix_memalign strdup asprintf open_memstream free
$(BUILD)/beamcam-failing: $(FAILING) $(sort $(PROGRAM) $(TOOLKIT) $(LIBRARY))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(TOOLKIT_LIBS) \
		$(PROGRAM_LIBS) $(LIBRARY_LIBS)

$(BUILD)/beamcam-volume: $(VOLUME) $(LIBRARY)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN' $(LIBRARY_LIBS)

$(BUILD)/paced-card.so: $(CARD)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -lasound -lm

$(BUILD)/beamcam-launches: $(LAUNCHES) $(filter-out %/table.cu.o %/device.cu.o %/memory.cu.o,$(PLUGIN))
	@echo "LINK $@"
	@$(NVCC) $(CUDA) -o $@ $^

$(BUILD)/standin/libcuda.so.1: $(BUILD)/obj/tests/support/standin/driver.c.o
	@mkdir -p $(@D) && echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^

$(BUILD)/standin/libbeamcam-cuda.so: $(BUILD)/obj/tests/support/standin/plugin.c.o $(KERNELS)
	@mkdir -p $(@D) && echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -shared -o $@ $^ $(LIBRARY_LIBS)

# It sees the system's packages, so that a PyTorch which is installed there joins the comparison.
$(BUILD)/venv/ready: tests/bench/requirements.txt
	python3 -m venv --system-site-packages $(@D)
	$(@D)/bin/pip install -q -r $<
	touch $@

$(TESTS) $(CARD) $(FAILING) $(STAND_INS) $(TIDIED) $(BUILD)/venv/ready: | $(filter deps,$(MAKECMDGOALS))

-include $(patsubst %.o,%.d,$(TESTS) $(FAILING) $(CARD) $(STAND_INS) $(VOLUME))
