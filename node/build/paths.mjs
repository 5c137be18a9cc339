import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SOURCE = join(ROOT, "node", "src");
export const ADDON = join(ROOT, "node", "hookstamp.node");
/** Where wasm-bindgen writes each module, its JavaScript and its declarations. */
export const GENERATED = join(ROOT, "node", "generated");

/** Each WebAssembly module's name, and its features in bindings/js. */
export const WASM_MODULES = { hookstamp: "", "hookstamp-full": "full" };

/** @param {string} name One of WASM_MODULES. */
export const wasmPath = (name) => join(ROOT, "node", `${name}.wasm`);

export const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
