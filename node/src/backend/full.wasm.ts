// The larger WebAssembly module, which has everything.

import * as full from "../../generated/hookstamp-full.js";
// The build points this at the module, in the form that each platform wants.
import module from "../../generated/hookstamp-full_bg.wasm";
import { adopted } from "../realm.js";

full.initSync({ module: adopted(module) });

export type * from "../../generated/hookstamp-full.js";
export { full };
