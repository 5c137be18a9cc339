// Stands in for either WebAssembly module where Rust could not build them.

throw new Error(
  "this copy of hookstamp was built without WebAssembly: " +
    "run `rustup target add wasm32-unknown-unknown` and install it again",
);
