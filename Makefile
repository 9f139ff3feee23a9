# Builds libbeamcam, the beamcam program and, where nvcc is found, the CUDA plug-in.
# `make help` lists the targets and the variables.

BUILD ?= build
CFLAGS ?= -O3 -g1
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
NVCCFLAGS ?= -O3
CUDA_ARCH ?= $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null \
	| grep -Ex '[0-9]+\.[0-9]+' | tr -d . | sort -u)
HDF5 ?= 1
FONT ?= /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf

PACKAGES = build-essential pkg-config libsndfile1-dev libfftw3-dev libsdl2-dev libsdl2-ttf-dev \
	liblapacke-dev libpng-dev libjansson-dev libexpat1-dev libconfig-dev libasound2-dev ffmpeg \
	fonts-dejavu-core $(if $(filter 1,$(HDF5)),libhdf5-dev) libcmocka-dev parallel xvfb xdotool x11-apps python3-venv
MODULES = sndfile sdl2 SDL2_ttf libpng jansson expat libconfig alsa $(if $(filter 1,$(HDF5)),hdf5)

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wfloat-conversion -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# pkg-config runs inside the recipes, after `deps` has had its turn.
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. -DFONT_PATH='"$(FONT)"' -DHAS_HDF5=$(HDF5) \
	$$(pkg-config --cflags $(MODULES) | sed 's/-I/-isystem /g')
# ISO C mode turns fused multiply-add off, and errno and traps keep loops from becoming vectors.
CODE = -fopenmp -fPIC -fvisibility=hidden -ffp-contract=fast -fno-math-errno -fno-trapping-math \
	-fcx-limited-range
LIBRARY_LIBS = -lfftw3f_threads -lfftw3_threads -lfftw3f -lfftw3 -llapacke -ldl -lm
PROGRAM_LIBS = $$(pkg-config --libs $(MODULES)) -lfftw3f -pthread -lm
CUDA = -std=c++14 -I. -Xcompiler -fPIC,-fvisibility=hidden,-Wall,-Wextra \
	$(if $(WERROR),-Werror all-warnings -Xcompiler -Werror) \
	$(foreach a,$(CUDA_ARCH),-gencode 'arch=compute_$(a),code=[sm_$(a),compute_$(a)]')

INSTRUCTION_SETS = baseline $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null \
	|| echo $$(uname -m)-)),avx2 avx512)
FLAGS_avx2 = -mavx2 -mfma
FLAGS_avx512 = -mavx512f -mfma

objects = $(patsubst %,$(BUILD)/obj/%.o,$(wildcard $(1)))
COMMON := $(call objects,src/*.c)
VECTORS := $(INSTRUCTION_SETS:%=$(BUILD)/obj/kernels/cpu/vector-%.o)
LIBRARY := $(COMMON) $(VECTORS) $(filter-out %/vector.c.o, \
	$(call objects,src/imager/*.c kernels/*.c kernels/cpu/*.c kernels/reference/*.c))
PROGRAM := $(COMMON) $(call objects,src/io/*.c src/live/*.c src/check/*.c src/cli/*.c src/cli/view/*.c display/*.c)
PLUGIN := $(call objects,kernels/cuda/*.cu)
CARD := $(call objects,tests/card/*.c)
TESTS := $(call objects,tests/*.c tests/support/*.c tests/trials/*.c tests/fuzz/targets.c)
PARSERS := $(call objects,src/io/*.c src/cli/option*.c)
FUZZER := $(call objects,tests/fuzz/*.c)
FAILING := $(call objects,tests/failing/*.c)

.PHONY: all deps demo test fuzz bench lint clean help
.DELETE_ON_ERROR:

all: $(BUILD)/beamcam $(if $(NVCC),$(BUILD)/libbeamcam-cuda.so) ## build the library and the program

deps: ## install the packages that Debian and Ubuntu need (uses sudo)
	@dpkg-query -W -f '$${Status}\n' $(PACKAGES) 2>&1 | grep -qv 'ok installed$$' || exit 0; \
	root=$$([ "$$(id -u)" = 0 ] || echo sudo); set -x; $$root apt-get update -qq && \
	$$root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES)

demo: all ## simulate a moving scene and show it; with no display, write a picture
	$(BUILD)/beamcam simulate @recordings/moving.txt -o $(BUILD)/demo.wav
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY$$SDL_VIDEODRIVER" ]; then \
		echo "Press H in the window for its keys, and Q to close it."; \
		$(BUILD)/beamcam view $(BUILD)/demo.wav @recordings/moving.txt --loop; \
	else \
		$(BUILD)/beamcam map $(BUILD)/demo.wav @recordings/moving.txt --duration 0.2 \
			-o $(BUILD)/demo.png && \
		echo "There is no display, so the scene's first moment is in $(BUILD)/demo.png"; \
	fi

test: all $(addprefix $(BUILD)/,beamcam-tests beamcam-failing paced-card.so) ## run the tests; ONLY=group runs some
	$(BUILD)/beamcam-tests $(ONLY)

fuzz: ## run libFuzzer on each parser; ONLY=name runs some, SECONDS=600 each (needs clang)
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CODE="-fopenmp -Wno-pass-failed" $(BUILD)/fuzz/beamcam-fuzz \
		CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'
	tests/fuzz/run $(BUILD)/fuzz $(or $(SECONDS),600) $(ONLY)

bench: all $(BUILD)/paced-card.so $(BUILD)/venv/ready ## time beamcam beside its peers; ONLY=part runs some
	$(BUILD)/venv/bin/python tests/bench/compare.py $(BUILD)/beamcam $(ONLY)

SOURCES = $(shell find src kernels display tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
TIDIED_C = $(patsubst %,tidy/%,$(filter %.c,$(SOURCES)))
TIDIED_CUDA = $(if $(NVCC),$(patsubst %,tidy/%,$(filter %.cu,$(SOURCES))))
TIDIED = $(TIDIED_C) $(TIDIED_CUDA)
.PHONY: $(TIDIED)

lint: $(TIDIED) $(BUILD)/venv/ready ## check format, style and types (needs clang-format, clang-tidy)
	@clang-format --dry-run --Werror $(SOURCES)
	$(BUILD)/venv/bin/pip install -q ruff==0.14.0 mypy==1.18.2
	$(BUILD)/venv/bin/ruff check --no-cache tests/bench
	$(BUILD)/venv/bin/ruff format --no-cache --check tests/bench
	$(BUILD)/venv/bin/mypy --cache-dir $(BUILD)/mypy --strict --ignore-missing-imports tests/bench

$(TIDIED_C): tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) $(WARNINGS) -fopenmp -DVECTOR_TABLE=vector_baseline

# An older clang's own CUDA headers ask for texture references, which CUDA 12 removed.
$(TIDIED_CUDA): tidy/%:
	@mkdir -p $(BUILD)/tidy && touch $(BUILD)/tidy/texture_fetch_functions.h
	@clang-tidy --quiet $* -- -x cuda --cuda-host-only -nocudalib -std=c++14 -I. -I$(BUILD)/tidy \
		--cuda-path=$(dir $(NVCC)).. -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ -Wno-unknown-cuda-version

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 8
	@echo
	@echo 'NVCC=          build without CUDA'
	@echo 'CUDA_ARCH=87   build for this GPU architecture [that of the GPUs present]'
	@echo 'HDF5=0         build without the reader of .h5 recordings'
	@echo 'BUILD=DIR      build there [build]'
	@echo 'FONT=FILE      embed this TrueType font [DejaVu Sans]'
	@echo 'WERROR=1       treat warnings as errors'

$(BUILD)/libbeamcam.so: $(LIBRARY)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -shared -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/beamcam: $(PROGRAM) $(BUILD)/libbeamcam.so
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(PROGRAM) -L$(BUILD) -lbeamcam -Wl,-rpath,'$$ORIGIN' \
		$(PROGRAM_LIBS)

# The tests hold the library's objects, and find the plug-in through the same $ORIGIN.
$(BUILD)/beamcam-tests: $(TESTS) $(LIBRARY) $(PARSERS) $(call objects,display/lens.c src/check/health.c)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN' -lcmocka \
		$(PROGRAM_LIBS) $(LIBRARY_LIBS)

$(BUILD)/beamcam-fuzz: $(FUZZER) $(LIBRARY) $(PARSERS)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(PROGRAM_LIBS) $(LIBRARY_LIBS)

# The whole program again, with each of its own allocations going through tests/failing.
WRAPPED = main malloc calloc realloc posix_memalign strdup asprintf open_memstream free
$(BUILD)/beamcam-failing: $(FAILING) $(sort $(PROGRAM) $(LIBRARY))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(PROGRAM_LIBS) \
		$(LIBRARY_LIBS)

$(BUILD)/paced-card.so: $(CARD)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -lasound -lm

$(BUILD)/libbeamcam-cuda.so: $(PLUGIN)
	@echo "LINK $@"
	@$(NVCC) $(CUDA) -shared -o $@ $^ -lcufft

$(BUILD)/obj/%.c.o: %.c Makefile
	@mkdir -p $(@D) && echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CODE) $(CFLAGS) -MMD -MP -c -o $@ $<

$(VECTORS): $(BUILD)/obj/kernels/cpu/vector-%.o: kernels/cpu/vector.c Makefile
	@mkdir -p $(@D) && echo "CC $< for $*"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CODE) $(CFLAGS) $(FLAGS_$*) -DVECTOR_TABLE=vector_$* \
		-MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cu.o: %.cu $(wildcard kernels/*.h kernels/cuda/*.cuh) Makefile
	@mkdir -p $(@D) && echo "NVCC $<"
	@$(NVCC) $(CUDA) $(NVCCFLAGS) -c -o $@ $<

# It sees the system's packages, so that a PyTorch which is installed there joins the comparison.
$(BUILD)/venv/ready: tests/bench/requirements.txt
	python3 -m venv --system-site-packages $(@D)
	$(@D)/bin/pip install -q -r $<
	touch $@

$(LIBRARY) $(PROGRAM) $(PLUGIN) $(TESTS) $(CARD) $(FAILING) $(TIDIED) $(BUILD)/venv/ready: \
	| $(filter deps,$(MAKECMDGOALS))

-include $(patsubst %.o,%.d,$(LIBRARY) $(PROGRAM) $(TESTS) $(FAILING))
