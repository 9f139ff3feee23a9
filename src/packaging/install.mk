# Installation, and the Debian package.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

DOCS = $(DESTDIR)$(PREFIX)/share/doc/beamcam
LIBS = $(DESTDIR)$(LIBDIR)
UNIT = $(DESTDIR)$(PREFIX)/lib/systemd/system/beamcam.service
LIBRARY_NAMES = beamcam beamcam-toolkit
HEADERS = src/beamcam.h src/beamcam_toolkit.h
MANUAL = README.md LICENSE $(HEADERS) $(wildcard docs/* recordings/*.txt) recordings/two-sources.wav
REFRESH_LOADER = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

.PHONY: install uninstall deb check-folders

check-folders:
	@for folder in "$(PREFIX)" "$(LIBDIR)"; do case $$folder in /*) ;; *) \
		echo "PREFIX and LIBDIR must begin with /, and '$$folder' does not." >&2; exit 1; esac; done

# The library looks for the plug-in in its own folder.
install: check-folders all ## copy the program, the libraries and the manual to PREFIX
	install -D $(BUILD)/beamcam "$(DESTDIR)$(PREFIX)/bin/beamcam"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" $(HEADERS)
	install -D -m 644 $(BUILD)/beamcam.1 "$(DESTDIR)$(PREFIX)/share/man/man1/beamcam.1"
	for name in $(LIBRARY_NAMES); do \
		install -D -m 644 $(BUILD)/lib$$name.so.$(ABI) "$(LIBS)/lib$$name.so.$(VERSION)" && \
		ln -sf lib$$name.so.$(VERSION) "$(LIBS)/lib$$name.so.$(ABI)" && \
		ln -sf lib$$name.so.$(ABI) "$(LIBS)/lib$$name.so" && \
		sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; /dir=/s/ /\\ /g' \
			src/packaging/$$name.pc.in | install -D -m 644 /dev/stdin "$(LIBS)/pkgconfig/$$name.pc" \
		|| exit; done
	rm -f "$(LIBS)/libbeamcam-cuda.so"
	$(if $(NVCC),install -m 644 $(BUILD)/libbeamcam-cuda.so "$(LIBS)")
	sed 's|@PREFIX@|$(PREFIX)|' src/packaging/beamcam.service.in | install -D -m 644 /dev/stdin "$(UNIT)"
	@for file in $(MANUAL); do install -D -m 644 $$file "$(DOCS)/$$file" || exit; done
	$(REFRESH_LOADER)
	@[ "$(DESTDIR)" ] || "$(PREFIX)/bin/beamcam" --version >/dev/null || \
		{ echo "Add $(LIBDIR) to /etc/ld.so.conf and run ldconfig, or to LD_LIBRARY_PATH." >&2; exit 1; }

uninstall: check-folders ## remove them again, given the same folders
	rm -f "$(DESTDIR)$(PREFIX)/bin/beamcam" $(HEADERS:src/%="$(DESTDIR)$(PREFIX)/include/%") \
		"$(DESTDIR)$(PREFIX)/share/man/man1/beamcam.1" $(LIBRARY_NAMES:%="$(LIBS)/pkgconfig/%.pc") \
		$(LIBRARY_NAMES:%="$(LIBS)"/lib%.so*) "$(LIBS)/libbeamcam-cuda.so" "$(UNIT)"
	rm -rf "$(DOCS)"
	$(REFRESH_LOADER)

DEB_FOLDER ?= $(BUILD)
STAGE = $(BUILD)/deb/debian/beamcam

# The plug-in is left out of Depends: beamcam runs without it, and CUDA has many packagers.
deb: all ## make a Debian package for this system, in the build folder
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory -s install DESTDIR=$(STAGE) PREFIX=/usr LIBDIR=/usr/lib
	gzip -9n $(STAGE)/usr/share/man/man1/beamcam.1
	install -d $(STAGE)/DEBIAN
	strip --strip-unneeded $(STAGE)/usr/bin/beamcam $(STAGE)/usr/lib/*.so.$(VERSION) \
		$(if $(NVCC),$(STAGE)/usr/lib/libbeamcam-cuda.so)
	sed -n '/^## Licence/,$$p' README.md | cat - LICENSE >$(STAGE)/usr/share/doc/beamcam/copyright
	echo 'activate-noawait ldconfig' >$(STAGE)/DEBIAN/triggers
	printf 'lib%s $(ABI) beamcam (>= $(VERSION))\n' $(LIBRARY_NAMES) >$(STAGE)/DEBIAN/shlibs
	touch $(BUILD)/deb/debian/control
	depends=$$(cd $(BUILD)/deb && dpkg-shlibdeps -O -xbeamcam --warnings=0 \
		debian/beamcam/usr/bin/beamcam debian/beamcam/usr/lib/*.so.$(VERSION)) && \
	sed "s/@VERSION@/$(VERSION)/; s/@ARCHITECTURE@/$$(dpkg --print-architecture)/; \
		s/@SIZE@/$$(du -sk $(STAGE) | cut -f1)/; s/@DEPENDS@/$${depends#*Depends=}/" \
		src/packaging/control.in >$(STAGE)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(STAGE) "$(DEB_FOLDER)"
