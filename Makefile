.PHONY: help programs bench setup demo test lint lint-rust lint-js unit integration static test-libraries docs package

# Apple's clang can't build for wasm32, and Homebrew keeps its own off the PATH.
ifeq ($(shell uname),Darwin)
export PATH := $(shell brew --prefix)/opt/llvm/bin:$(PATH)
endif

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

setup: ## Install what is missing
	@MAKEFLAGS= scripts/setup.sh

demo: static ## Build, open the demo app and take an agent's tour of it
	cargo build --locked --release
	@node scripts/demo.js

# The bridge is optimised on one core, and the JavaScript's turn comes meanwhile.
test: setup ## Run every check
	$(MAKE) -j2 programs lint-js static test-libraries
	$(MAKE) lint-rust unit integration

# With the features that the Rust tests give their dependencies, so that nothing is built twice. Cargo
# counts the cores itself, and not by make's -j.
programs: setup
	MAKEFLAGS= cargo build --locked --workspace --all-targets

lint: lint-rust lint-js ## Formatting, lints and types

# The last command lints each of the bridge's crates. With the build script's profile and folder, it finds SQLite built.
lint-rust: setup
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked -p vtable-page-bridge --target wasm32-unknown-unknown \
	  --profile bridge-dev --target-dir target/page-bridge -- -D warnings

lint-js: setup
	npm run --silent lint
	npm run --silent typecheck

unit: setup ## The Rust tests
	cargo test --locked --workspace

# They run a second time, with the browser's own input.
ACTION_TESTS := badge click controls drop-files forms interact overlays qa-jobs random-clicks typing

NODE_TEST := node --test --test-reporter=spec --test-concurrency=2

integration: programs static test-libraries ## The real hub and shim, with and without a browser
	@scripts/setup.sh tests
	$(NODE_TEST) tests/programs/*.test.js tests/browser/*.test.js tests/managed/*.test.js tests/soak/*.test.js
	VTABLE_INPUT=trusted VTABLE_VERSIONS=1.26.1 $(NODE_TEST) $(ACTION_TESTS:%=tests/browser/%.test.js)

.PHONY: soak
soak: setup target/libraries/vtable@1.26.1.js ## 100,000 calls while tabs, sockets and the hub fail; CALLS and SEED change it
	cargo build --locked --release
	VTABLE_BIN_DIR=target/release node tests/soak/main.js $(CALLS:%=--calls %) $(SEED:%=--seed %)

static: setup ## Bundle the demo app into static/dist
	npm run --silent build

# Only their browser builds are taken: as packages they would each bring a renderer of their own.
TEST_LIBRARIES := $(foreach version,1.10.5 1.17.3 1.22.10 1.26.1 1.26.8,vtable@$(version)) vtable-gantt@1.26.1

test-libraries: $(TEST_LIBRARIES:%=target/libraries/%.js) ## Fetch the VTable versions that the tests run on

target/libraries/%.js:
	@mkdir -p $(@D)
	archive=$(@D)/$$(npm pack --silent --pack-destination $(@D) @visactor/$*) && \
	  tar -xzOf $$archive package/dist/$(firstword $(subst @, ,$*)).min.js > $@.part && mv $@.part $@ && rm $$archive

bench: setup bench/peers/node_modules ## Time the product beside its peers, and at 1,000,000 rows
	cargo build --locked --release
	@node bench/peers.js && node bench/scale.js

bench/peers/node_modules: bench/peers/package-lock.json
	npm ci --prefix bench/peers --ignore-scripts --no-audit --no-fund

package: setup ## Build the npm package into target/package
	cargo build --locked --release
	@node scripts/package.js

.PHONY: size dist check-dist
size: setup ## Check the size of the bridge in a release build
	cargo build --locked --release
	@node scripts/check-size.js

dist: size ## Build the archive and the npm package into target/dist
	rm -rf static/dist
	npm run --silent build
	@node scripts/dist.js

check-dist: dist ## Run the main job from that archive, and from a cold cargo install
	scripts/check-dist.sh archive target/dist/*.tar.gz
	scripts/check-dist.sh cargo

docs: ## Regenerate docs/tools.md from the tools' declarations
	UPDATE_DOCS=1 cargo test -p vtable-tools
