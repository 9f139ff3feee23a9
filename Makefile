# Builds libbeamcam, libbeamcam-toolkit, the beamcam program and, where nvcc is found, the CUDA plug-in.
# `make help` lists the targets and the variables.

BUILD ?= build

# A build keeps these, so that a later `sudo make install` builds nothing anew, and is made again
# where one of them changes.
KEPT = CFLAGS HDF5 MATIO FONT NVCC NVCCFLAGS CUDA_ARCH
kept = $(1:%=$(BUILD)/kept/%)
$(foreach path,$(if $(filter clean,$(MAKECMDGOALS)),,$(wildcard $(call kept,$(KEPT)))), \
	$(eval $(notdir $(path)) ?= $(shell cat $(path))))
IS_NVCC_CHOSEN := $(filter-out undefined,$(origin NVCC))
record = mkdir -p $(@D); new=$(1); [ -e $@ ] && [ "$$new" = "$$(cat $@)" ] || { $(2) echo "$$new" >$@; }

CFLAGS ?= -O3 -g1
NVCC ?= $(firstword $(wildcard $(addsuffix /nvcc,$(subst :, ,$(PATH)) /usr/local/cuda/bin)))
NVCCFLAGS ?= -O3
HDF5 ?= 1
MATIO ?= $(HDF5)
FONT ?= /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf

VERSION := $(shell sed -n 's/.*define BC_VERSION "\(.*\)"/\1/p' src/beamcam.h)
# This number stays whatever the release is, since every built program must keep working.
ABI = 1
SONAME = libbeamcam.so.$(ABI)
TOOLKIT_SONAME = libbeamcam-toolkit.so.$(ABI)
EXPORTS = --version-script=src/packaging/exports.map

LIBRARIES = libsndfile1-dev libfftw3-dev libsdl2-dev libcairo2-dev liblapacke-dev libpng-dev \
	libjansson-dev libexpat1-dev libconfig-dev libexif-dev libasound2-dev libcmocka-dev \
	libmicrohttpd-dev libjpeg-dev zlib1g-dev \
	$(if $(filter 1,$(HDF5)),libhdf5-dev) $(if $(filter 1,$(MATIO)),libmatio-dev)
PACKAGES = build-essential pkg-config $(LIBRARIES) ffmpeg fonts-dejavu-core parallel xvfb xdotool \
	x11-apps librsvg2-bin poppler-utils python3-venv locales
MODULES = sndfile cairo-ft cairo-pdf cairo-svg libpng jansson expat libconfig libexif alsa \
	$(if $(filter 1,$(HDF5)),hdf5) $(if $(filter 1,$(MATIO)),matio)
PROGRAM_MODULES = sdl2 libmicrohttpd libjpeg zlib jansson

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wfloat-conversion -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# pkg-config runs inside the recipes, after `deps` has had its turn.
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. -DFONT_PATH='"$(FONT)"' -DHAS_HDF5=$(HDF5) \
	-DHAS_MATIO=$(MATIO) \
	$$(pkg-config --cflags $(MODULES) $(PROGRAM_MODULES) | sed 's/-I/-isystem /g')
# ISO C mode turns fused multiply-add off, and errno and traps keep loops from becoming vectors.
CODE = -fopenmp-simd -pthread -fPIC -fvisibility=hidden -ffp-contract=fast -fno-math-errno -fno-trapping-math \
	-fcx-limited-range
LIBRARY_LIBS = -lfftw3f_threads -lfftw3_threads -lfftw3f -lfftw3 -llapacke -ldl -lm
TOOLKIT_LIBS = $$(pkg-config --libs $(MODULES)) -lfftw3f_threads -lfftw3f -pthread -lm
PROGRAM_LIBS = $$(pkg-config --libs $(PROGRAM_MODULES)) -lm
CUDA = -std=c++14 -I. -Xcompiler -fPIC,-fvisibility=hidden,-Wall,-Wextra,-Wno-missing-field-initializers \
	$(if $(WERROR),-Werror all-warnings -Xcompiler -Werror) \
	-Wno-deprecated-gpu-targets $$(sed 's/..*/-gencode=arch=compute_&,code=[sm_&,compute_&]/' $(BUILD)/cuda-arch)

INSTRUCTION_SETS = baseline $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null \
	|| echo $$(uname -m)-)),avx2 avx512)
FLAGS_avx2 = -mavx2 -mfma
FLAGS_avx512 = -mavx512f -mfma

objects = $(patsubst %,$(BUILD)/obj/%.o,$(wildcard $(1)))
COMMON := $(call objects,src/common/*.c)
VECTORS := $(INSTRUCTION_SETS:%=$(BUILD)/obj/kernels/cpu/vector-%.o)
KERNELS := $(VECTORS) $(filter-out %/vector.c.o, \
	$(call objects,kernels/*.c kernels/cpu/*.c kernels/reference/*.c))
LIBRARY := $(COMMON) $(KERNELS) $(call objects,src/imager/*.c src/imager/*/*.c kernels/trials/*.c)
TOOLKIT := $(COMMON) $(call objects,src/io/*.c src/io/*/*.c src/toolkit/*.c src/toolkit/*/*.c \
	src/live/*.c display/draw/*.c kernels/threads.c)
PROGRAM := $(call objects,src/common/error.c src/io/text.c src/cli/*.c display/window/*.c \
	display/web/*.c)
PLUGIN := $(call objects,kernels/cuda/*.cu)

.PHONY: all deps demo clean help FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/beamcam $(BUILD)/beamcam.1 $(if $(NVCC),$(BUILD)/libbeamcam-cuda.so) ## build the libraries and the program
	$(if $(NVCC),,@rm -f $(BUILD)/libbeamcam-cuda.so)
all: $(if $(IS_NVCC_CHOSEN),$(call kept,NVCC))

deps: ## install the packages that Debian and Ubuntu need (uses sudo)
	@dpkg-query -W -f '$${Status}\n' $(PACKAGES) 2>&1 | grep -qv 'ok installed$$' || exit 0; \
	root=$$([ "$$(id -u)" = 0 ] || echo sudo); set -x; $$root apt-get update -qq && \
	$$root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES)

demo: all ## simulate a moving scene and show it; with no display, say how a browser can
	$(BUILD)/beamcam simulate @recordings/moving.txt -o $(BUILD)/demo.wav
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY$$SDL_VIDEODRIVER" ]; then \
		echo "Press H in the window for its keys, and Q to close it."; \
		$(BUILD)/beamcam view $(BUILD)/demo.wav @recordings/moving.txt --loop; \
	else \
		$(BUILD)/beamcam map $(BUILD)/demo.wav @recordings/moving.txt --duration 0.2 \
			-o $(BUILD)/demo.png && \
		echo "There is no display, so the scene's first moment is in $(BUILD)/demo.png"; \
		echo "To see it move, run this, and open the address that it prints in a browser:"; \
		echo "  $(BUILD)/beamcam serve $(BUILD)/demo.wav @recordings/moving.txt --loop"; \
		echo "From another machine, first run: ssh -N -L 8620:127.0.0.1:8620 $$(id -un)@$$(uname -n)"; \
	fi

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 13
	@echo
	@echo 'NVCC=          build without CUDA'
	@echo 'CUDA_ARCH=87   build for this GPU architecture [that of the GPUs present]'
	@echo 'PREFIX=DIR     install there [/usr/local]; LIBDIR and DESTDIR work too'
	@echo 'HDF5=0         build without the reader of .h5 files and of .mat 7.3'
	@echo 'MATIO=0        build without the reader of older .mat files [as HDF5]'
	@echo 'BUILD=DIR      build there [build]'
	@echo 'FONT=FILE      embed this TrueType font [DejaVu Sans]'
	@echo 'WERROR=1       treat warnings as errors'
	@echo
	@echo 'Until `make clean`, a build keeps $(KEPT).'

$(BUILD)/$(SONAME): $(LIBRARY)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(CODE) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),$(EXPORTS) -o $@ $^ \
		$(LIBRARY_LIBS)
	@ln -sf $(SONAME) $(BUILD)/libbeamcam.so

$(BUILD)/$(TOOLKIT_SONAME): $(TOOLKIT) $(BUILD)/$(SONAME)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(TOOLKIT_SONAME),$(EXPORTS),-rpath,'$$ORIGIN' \
		-o $@ $^ $(TOOLKIT_LIBS)
	@ln -sf $(TOOLKIT_SONAME) $(BUILD)/libbeamcam-toolkit.so

# It finds the libraries beside itself here, and under the same prefix once it is installed.
$(BUILD)/beamcam: $(PROGRAM) $(BUILD)/$(TOOLKIT_SONAME) $(BUILD)/$(SONAME)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../lib' $(PROGRAM_LIBS)

$(BUILD)/beamcam.1: $(BUILD)/beamcam
	@$< --man-page >$@

$(BUILD)/libbeamcam-cuda.so: $(PLUGIN)
	@echo "LINK $@"
	@$(NVCC) $(CUDA) -shared -o $@ $^ -lcufft \
		-Xlinker $(EXPORTS),-rpath,$$(dirname $$(dirname $$(realpath $$(command -v $(NVCC)))))/lib64

$(BUILD)/gpu-arch: src/packaging/gpu_arch.c
	@mkdir -p $(@D) && $(CC) $(WARNINGS) -o $@ $< -ldl

$(call kept,$(KEPT)): FORCE
	@$(call record,'$(subst ','\'',$($(@F)))')

# One number on each line. 8.7 and sm_87 are taken for 87.
ARCHITECTURES = $(if $(CUDA_ARCH),printf '%s\n' $(subst .,,$(CUDA_ARCH:sm_%=%)),$(BUILD)/gpu-arch)
CHECK_ARCHITECTURES = \
	[ "$$new" ] || echo "No GPU is found, so nvcc chooses the architecture; CUDA_ARCH= names one."; \
	for arch in $$new; do $(NVCC) --dryrun -arch=sm_$$arch -c any.cu 2>/dev/null || { \
		echo "$(NVCC) cannot build for sm_$$arch. CUDA_ARCH takes numbers such as 87; NVCC names" \
			"another compiler, or none to build without CUDA." >&2; exit 1; }; done;

$(BUILD)/cuda-arch: $(call kept,NVCC NVCCFLAGS CUDA_ARCH) FORCE | $(BUILD)/gpu-arch
	@$(call record,$$($(ARCHITECTURES) | sort -u),$(CHECK_ARCHITECTURES))

$(BUILD)/obj/%.c.o: %.c Makefile $(call kept,CFLAGS HDF5 MATIO FONT)
	@mkdir -p $(@D) && echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CODE) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/display/web/page_files.c.o: $(wildcard display/web/page/*)

$(VECTORS): $(BUILD)/obj/kernels/cpu/vector-%.o: kernels/cpu/vector.c Makefile $(call kept,CFLAGS)
	@mkdir -p $(@D) && echo "CC $< for $*"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CODE) $(CFLAGS) $(FLAGS_$*) -DVECTOR_TABLE=vector_$* \
		-MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cu.o: %.cu $(wildcard kernels/*.h kernels/cuda/*.cuh) Makefile \
		$(BUILD)/cuda-arch $(call kept,NVCC NVCCFLAGS)
	@mkdir -p $(@D) && echo "NVCC $<"
	@$(NVCC) $(CUDA) $(NVCCFLAGS) -c -o $@ $<

$(LIBRARY) $(TOOLKIT) $(PROGRAM) $(BUILD)/gpu-arch: | $(filter deps,$(MAKECMDGOALS))

-include $(patsubst %.o,%.d,$(LIBRARY) $(TOOLKIT) $(PROGRAM))
include src/packaging/install.mk src/packaging/python.mk tests/checks.mk
