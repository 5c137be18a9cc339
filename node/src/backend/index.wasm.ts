// The smaller WebAssembly module, which verifies and signs.

import * as core from "../../generated/hookstamp.js";
// The build points this at the module, in the form that each platform wants.
import module from "../../generated/hookstamp_bg.wasm";
import { adopted } from "../realm.js";
import type { Addon } from "./native.js";

core.initSync({ module: adopted(module) });

export type * from "../../generated/hookstamp.js";
export { core };
export const addon = undefined as Addon | undefined;
export const whyNoAddon = undefined as string | undefined;
export const isSplit: boolean = true;
