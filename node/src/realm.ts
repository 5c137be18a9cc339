import { kindOf } from "./values.js";

declare const WebAssembly: { Module: { prototype: object } };

/**
 * Next.js compiles a WebAssembly module outside its edge sandbox. wasm-bindgen's `instanceof` would
 * not know it, and would try to compile it again.
 */
export function adopted<Module>(module: Module): Module {
  if (kindOf(module) !== "WebAssembly.Module") return module;
  return Object.setPrototypeOf(module, WebAssembly.Module.prototype);
}
