// The core for Node, Bun and Deno: the addon if it loads, and otherwise WebAssembly.
// For edge runtimes and browsers, the build puts `index.wasm.ts` in this file's place.

import { type Addon, loadAddon } from "./native.js";

export type * from "./addon.js";

interface Backend {
  core: Addon;
  /** The same, with what only the addon has. */
  addon?: Addon;
  /** Why this is WebAssembly, on a runtime that could have had the addon. */
  whyNoAddon?: string;
}

function choose(wanted: string | undefined): Backend {
  if (wanted === "wasm") return loadWasm("HOOKSTAMP_BACKEND is wasm");
  if (wanted && wanted !== "native") {
    throw new Error('HOOKSTAMP_BACKEND must be "native" or "wasm", or be left unset');
  }
  try {
    const addon = loadAddon();
    return { core: addon, addon };
  } catch (error) {
    if (wanted === "native") throw error;
    return loadWasm((error as Error).message);
  }
}

function loadWasm(whyNoAddon: string): Backend {
  try {
    // The build makes this from `full.wasm.ts`, with the module inside it.
    return { core: require("./embedded.js").full, whyNoAddon };
  } catch (cause) {
    const problems = `${whyNoAddon}, and WebAssembly failed: ${(cause as Error).message}`;
    throw new Error(`hookstamp cannot load: ${problems}`, { cause });
  }
}

function setting(): string | undefined {
  try {
    return process.env.HOOKSTAMP_BACKEND;
  } catch {
    // Deno throws without --allow-env.
    return undefined;
  }
}

export const { core, addon, whyNoAddon } = choose(setting());

/** Whether `full.ts` is another module than `core`, with a memory of its own. */
export const isSplit: boolean = false;
