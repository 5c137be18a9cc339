// The larger WebAssembly module, which has everything.

import * as full from "../../generated/hookstamp-full.js";
// The build points this at the module, in the form that each platform wants.
import module from "../../generated/hookstamp-full_bg.wasm";

full.initSync({ module });

export type * from "../../generated/hookstamp-full.js";
export { full };
