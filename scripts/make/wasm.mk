# The npm package on its WebAssembly backend.

WITH_WASM := scripts/with-rust-target wasm32-unknown-unknown

# The tests of the Node package that need no SQLite.
WASM_TESTS := $(patsubst %,node/test/%.test.mjs,vectors webhook drop-in providers properties runtime \
	events handshakes scenarios)

.PHONY: wasm
wasm: node-modules
	$(WITH_WASM) node node/build.mjs --wasm --no-addon

LINT += lint-wasm
lint-wasm:
	$(WITH_WASM) cargo clippy --locked -p hookstamp-js --target wasm32-unknown-unknown -- -D warnings

TEST += test-wasm
test-wasm: wasm
	HOOKSTAMP_BACKEND=wasm scripts/with-redis node --test --test-reporter=spec node/test/wasm/*.test.mjs $(WASM_TESTS)

BENCH += bench-wasm
bench-wasm: wasm bench-payloads
	HOOKSTAMP_BACKEND=wasm node bench/wasm/run.mjs
