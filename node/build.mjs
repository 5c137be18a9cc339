// Builds the npm package in place.
// Usage: node node/build.mjs [dev|release] [--wasm | --wasm-if-possible] [--no-addon]

import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildAddon, buildWasm, obtainWasmTarget } from "./build/cargo.mjs";
import { buildJavaScript, checkAgainstWasm } from "./build/javascript.mjs";
import { ROOT } from "./build/paths.mjs";

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { wasm: flag, "wasm-if-possible": flag, "no-addon": flag },
});

if (!values["no-addon"]) buildAddon(positionals[0] ?? "release");

if (values.wasm || (values["wasm-if-possible"] && obtainWasmTarget())) {
  buildWasm();
  checkAgainstWasm();
} else if (values["wasm-if-possible"]) {
  console.warn("Rust has no WebAssembly target here, so this copy of hookstamp is for Node only.");
}

await buildJavaScript(join(ROOT, "node", "dist"), { ownAddon: true });
