// The core with everything beyond verifying and signing. Here that is the same one; for edge
// runtimes and browsers it is `full.wasm.ts`, which a program that only verifies does not carry.

export type * from "./addon.js";
export { core as full } from "./index.js";
