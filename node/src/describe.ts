import { full } from "./backend/full.js";
import { call } from "./core.js";
import type { SchemeDescription } from "./schemes.js";
import { needText } from "./values.js";

/** A built-in scheme's description: a starting point for one of your own. */
export function describeScheme(name: string): SchemeDescription {
  return JSON.parse(call(() => full.describeScheme(needText("the scheme", name))));
}
