# Short names for the usual CMake commands.
#
#   make           build the library, the provider and the command into build/
#   make demo      run an MPI job over Sleet on loopback
#   make lab       show TCP and Sleet side by side while a spine dies and heals
#   make test      run the tests; CTEST_FLAGS='-L cli' picks some
#   make lint      check the format and run the linters
#   make install   install under PREFIX, which may be ~/.local
#   make package   make a Debian package in build/
#   make bench     as root, measure anew every figure in the docs; SCENARIOS='tail sim' picks some
#   make clean     remove the build folder
#
# All but `make clean` first install the Debian packages that they lack.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
SCENARIOS ?=
ROUNDS ?= 3

MAKEFLAGS += --no-print-directory

configure = cmake -S . -B "$(BUILD)" --log-level=WARNING -DBUILD_TESTING=$(1) $(CMAKE_FLAGS)
# Only bash expands the ~ of PREFIX=~/.local.
prefix = $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ^~,$(HOME),^$(PREFIX)),$(PREFIX))
compile = cmake --build "$(BUILD)" --parallel $(JOBS)

.PHONY: all demo lab test-programs test lint install package bench clean

all:
	@scripts/install-packages build
	$(call configure,OFF)
	$(compile)

demo: all
	@scripts/install-packages mpi
	@scripts/demo "$(BUILD)"

lab: all
	@scripts/install-packages fabric
	@lab/show --build "$(BUILD)"

test-programs:
	@scripts/install-packages build mpi lab test package
	$(call configure,ON)
	$(compile)

test: test-programs
	ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error $(CTEST_FLAGS)

lint:
	@scripts/install-packages build mpi test lint
	$(call configure,ON)
	@scripts/lint "$(BUILD)"

# New folders would take a strict umask, and hide the installation from everyone else.
# Each installation and package rewrites CMake's manifest, and would fail on one that root had left.
install: all
	umask 022 && cmake --install "$(BUILD)" --prefix "$(prefix)"
	@mv -f "$(BUILD)/install_manifest.txt" "$(BUILD)/installed.txt"

package:
	@scripts/install-packages build package
	$(call configure,OFF)
	$(compile)
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(BUILD)"

bench: all
	@scripts/install-packages mpi lab redis
	lab/publish --build "$(BUILD)" --rounds $(ROUNDS) $(SCENARIOS)

clean:
	rm -rf "$(BUILD)"
