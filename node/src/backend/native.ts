import { addonPackage } from "./platform.js";

export type Addon = typeof import("./addon.js");

/** The package's version, which the build writes in. */
declare const HOOKSTAMP_VERSION: string;
/** Whether the addon lies in this package, as in a clone or a git install. The build says. */
declare const HOOKSTAMP_OWN_ADDON: boolean;

/** Throws an `Error` that says why the addon is not to be had. */
export function loadAddon(): Addon {
  return HOOKSTAMP_OWN_ADDON ? ownAddon() : installedAddon();
}

function ownAddon(): Addon {
  try {
    return unbundledRequire()("../hookstamp.node");
  } catch (error) {
    throw notLoaded("hookstamp.node", error);
  }
}

function installedAddon(): Addon {
  const name = addonPackage();
  try {
    const load = unbundledRequire();
    const { version } = load(`${name}/package.json`);
    if (version !== HOOKSTAMP_VERSION) throw new Error(`version ${version} is installed`);
    return load(name);
  } catch (error) {
    throw notLoaded(`${name}@${HOOKSTAMP_VERSION}`, error);
  }
}

/** A `require` that bundlers do not follow: they would try to parse the addon, and fail. */
function unbundledRequire(): NodeJS.Require {
  const { createRequire } = process.getBuiltinModule("node:module");
  // A bundle that is an ES module has no `__filename`, and Turbopack's is a made-up path.
  const isReal = typeof __filename === "string" && !__filename.startsWith("/ROOT/");
  return createRequire(isReal ? __filename : (process.argv[1] as string));
}

function notLoaded(name: string, cause: unknown): Error {
  const [reason] = String((cause as Error).message).split("\n");
  return new Error(`the addon ${name} did not load (${reason})`, { cause });
}
