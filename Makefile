.PHONY: help setup demo bridge-release release test test-all setup-tests bridge programs lint lint-rust lint-js unit
.PHONY: integration program-tests browser-tests static test-libraries bench docs package

# Apple's clang can't build for wasm32, and Homebrew keeps its own off the PATH.
ifeq ($(shell uname),Darwin)
export PATH := $(shell brew --prefix)/opt/llvm/bin:$(PATH)
endif

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

setup: ## Install what is missing
	@MAKEFLAGS= scripts/setup.sh

setup-tests:
	@MAKEFLAGS= scripts/setup.sh tests

demo: setup ## Build, open the demo app and take an agent's tour of it
	@$(MAKE) --no-print-directory -j2 bridge-release static release
	@node scripts/demo.js

# The hub's build script builds the bridge too, but only late, and then the hub waits for SQLite on one core. These
# targets start that build at once, beside the hub's. Cargo counts the cores itself, and not by make's -j.
BRIDGE := --locked -p vtable-page-bridge -p bridge-unpack --target wasm32-unknown-unknown --target-dir target/page-bridge

bridge-release: setup
	MAKEFLAGS= cargo build $(BRIDGE) --profile bridge

bridge: setup
	MAKEFLAGS= cargo build $(BRIDGE) --profile bridge-dev

release: setup
	MAKEFLAGS= cargo build --locked --release

# With the features that the Rust tests give their dependencies, so that nothing is built twice.
programs: setup
	MAKEFLAGS= cargo build --locked --workspace --all-targets

# The tests of the programs mostly wait for real deadlines, so cargo works meanwhile.
test: export VTABLE_VERSIONS ?= 1.10.5,1.26.8
test: setup-tests ## Run every check, with the table suite on the oldest and the newest VTable
	@$(MAKE) --no-print-directory -j2 bridge programs lint-js static test-libraries
	@$(MAKE) --no-print-directory -j2 --output-sync -o setup -o programs -o static program-tests lint-rust unit
	@$(MAKE) --no-print-directory -o setup -o setup-tests -o programs -o static browser-tests

test-all: ## The same on every version of VTable and with both kinds of input, and the size of the bridge
	@INVOICES=5000 VTABLE_VERSIONS=$$(echo $(VERSIONS) | tr ' ' ,) $(MAKE) --no-print-directory test TRUSTED_TESTS="$(ACTION_TESTS)"
	@$(MAKE) --no-print-directory size

lint: lint-rust lint-js ## Formatting, lints and types

# The bridge's crates have no code for wasm32 alone, so they too are linted as native ones.
lint-rust: setup
	cargo fmt --all --check
	MAKEFLAGS= cargo clippy --locked --workspace --all-targets -- -D warnings

lint-js: setup
	npm run --silent lint
	npm run --silent typecheck

unit: setup ## The Rust tests
	MAKEFLAGS= cargo test --locked --workspace

# They run a second time, with the browser's own input: a few in `make test`, and all in `make test-all`.
TRUSTED_TESTS := click keyboard typing
ACTION_TESTS := badge click controls drop-files forms interact jobs keyboard overlays random-clicks typing

# One file more than two cores can run, since a browser test spends part of its time waiting for frames and deadlines.
NODE_TEST := node --test --test-reporter=spec --test-concurrency=3

integration: program-tests browser-tests ## The real hub and shim, with and without a browser

program-tests: programs
	$(NODE_TEST) tests/programs/*.test.js

browser-tests: setup-tests programs static test-libraries
	$(NODE_TEST) $(filter-out tests/programs/%,$(wildcard tests/*/*.test.js))
	VTABLE_INPUT=trusted VTABLE_VERSIONS=1.26.1 $(NODE_TEST) $(TRUSTED_TESTS:%=tests/browser/%.test.js)

.PHONY: soak
soak: release target/libraries/vtable@1.26.1.js ## 100,000 calls while tabs, sockets and the hub fail; CALLS and SEED change it
	VTABLE_BIN_DIR=target/release node tests/soak/main.js $(CALLS:%=--calls %) $(SEED:%=--seed %)

static: setup ## Bundle the demo app into static/dist
	npm run --silent build

VERSIONS := 1.10.5 1.17.3 1.22.10 1.26.1 1.26.8

# Only their browser builds are taken: as packages they would each bring a renderer of their own.
TEST_LIBRARIES := $(VERSIONS:%=vtable@%) vtable-gantt@1.26.1 vtable-plugins@1.26.8 vtable-sheet@1.26.8 vchart@2.1.3

test-libraries: $(TEST_LIBRARIES:%=target/libraries/%.js) ## Fetch the VTable versions that the tests run on

target/libraries/%.js: BROWSER_BUILD = dist/$(firstword $(subst @, ,$(@F))).min.js
target/libraries/vchart@2.1.3.js: BROWSER_BUILD = build/index.min.js

target/libraries/%.js:
	@mkdir -p $(@D)
	archive=$(@D)/$$(npm pack --silent --pack-destination $(@D) @visactor/$*) && \
	  tar -xzOf $$archive package/$(BROWSER_BUILD) > $@.part && mv $@.part $@ && rm $$archive

bench: release bench/peers/node_modules ## Time the product beside its peers, in costlier grids, and at 1,000,000 rows
	@for part in peers grids join scale discovery; do node bench/$$part.js || exit; done

bench/peers/node_modules: bench/peers/package-lock.json
	npm ci --prefix bench/peers --ignore-scripts --no-audit --no-fund

package: release ## Build the npm package into target/package
	@node scripts/package.js

.PHONY: size dist check-dist test-windows lint-workflows
size: release ## Check the size of the bridge in a release build
	@node scripts/check-size.js

# This machine's platform is always built.
dist: setup ## Build the archive and the npm packages into target/dist; PLATFORMS=win32-x64 adds one
	MAKEFLAGS= node scripts/build-programs.js $(PLATFORMS)
	rm -rf static/dist
	npm run --silent build
	@node scripts/dist.js $(PLATFORMS)

check-dist: dist ## Time an install with only Node; run the main job from it, the archive and a cold cargo install
	node scripts/check-install.js
	scripts/check-dist.sh npm
	scripts/check-dist.sh archive
	scripts/check-dist.sh cargo

test-windows: setup ## Build the programs for Windows, and run their tests under Wine
	MAKEFLAGS= scripts/test-windows.sh

lint-workflows: target/tools/actionlint ## Check .github/workflows with actionlint
	PATH="$(CURDIR)/$</bin:$$PATH" actionlint

target/tools/actionlint:
	scripts/conda-install.sh $@ actionlint shellcheck

docs: ## Regenerate docs/tools.md from the tools' declarations
	UPDATE_DOCS=1 cargo test -p vtable-tools
