// Builds what package.json's `exports` names. Each runtime gets one copy of each class, which all
// of its entry points share.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { manifest, ROOT, SOURCE, WASM } from "./paths.mjs";

const ENTRIES = Object.values(manifest.exports)
  .filter((conditions) => conditions.default !== undefined)
  .map((conditions) => basename(conditions.default, ".js"));

/**
 * @param {string} out The package's node/dist.
 * @param {{ownAddon: boolean}} options Whether the addon is in the package, or in one of its own.
 */
export async function buildJavaScript(out, { ownAddon }) {
  const wasm = existsSync(WASM) ? readFileSync(WASM, "base64") : "";
  const common = {
    absWorkingDir: ROOT,
    bundle: true,
    keepNames: true,
    target: "es2025",
    define: {
      HOOKSTAMP_OWN_ADDON: String(ownAddon),
      HOOKSTAMP_VERSION: JSON.stringify(manifest.version),
      HOOKSTAMP_WASM: JSON.stringify(wasm),
    },
  };
  rmSync(out, { recursive: true, force: true });

  // With no module to import, the embedded backend is the one that can say what is missing.
  const edge = wasm === "" ? "embedded.ts" : "edge.ts";
  await buildModules(common, join(out, "workerd"), edge, "../../hookstamp.wasm");
  await buildModules(common, join(out, "edge-light"), edge, "../../hookstamp.wasm?module");
  const exported = await buildModules(common, join(out, "browser"), "embedded.ts");
  await buildCommonJs(common, out, exported);

  const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const project = ["--project", join(ROOT, "node"), "--outDir", out];
  execFileSync(process.execPath, [tsc, ...project], { stdio: "inherit" });
}

/**
 * @param {import("esbuild").BuildOptions} common
 * @param {string} outdir
 * @param {string} backend The file of src/backend that stands in for its index.
 * @param {string} [wasmImport]
 * @returns {Promise<Map<string, string[]>>} The names that each entry point exports.
 */
async function buildModules(common, outdir, backend, wasmImport) {
  const setup = ({ onResolve }) => {
    onResolve({ filter: /backend\/index\.js$/ }, () => ({
      path: join(SOURCE, "backend", backend),
    }));
    onResolve({ filter: /^hookstamp\.wasm$/ }, () => ({ path: wasmImport, external: true }));
  };
  const { metafile } = await build({
    ...common,
    entryPoints: ENTRIES.map((entry) => join(SOURCE, `${entry}.ts`)),
    outdir,
    outExtension: { ".js": ".mjs" },
    format: "esm",
    splitting: true,
    metafile: true,
    plugins: [{ name: "backend", setup }],
  });
  const outputs = Object.entries(metafile.outputs);
  return new Map(outputs.map(([path, { exports }]) => [basename(path, ".mjs"), exports]));
}

/**
 * One file loads twice as fast as many. The entry points spell out their names, which spares
 * `import` from scanning that file for them.
 *
 * @param {import("esbuild").BuildOptions} common
 * @param {string} out
 * @param {Map<string, string[]>} exported
 */
async function buildCommonJs(common, out, exported) {
  // "neutral" adds no list of exports for Node to scan.
  const options = { ...common, format: "cjs", platform: "neutral" };
  const contents = ENTRIES.map((entry) => `export * as ${entry} from "./${entry}.js";`).join("\n");
  const keepApart = ({ onResolve }) =>
    onResolve({ filter: /^\.\/embedded\.js$/ }, ({ path }) => ({ path, external: true }));
  await build({
    ...options,
    stdin: { contents, resolveDir: SOURCE },
    outfile: join(out, "hookstamp.js"),
    external: ["node:*"],
    plugins: [{ name: "read the WebAssembly only when it is needed", setup: keepApart }],
  });
  await build({ ...options, entryPoints: [join(SOURCE, "backend", "embedded.ts")], outdir: out });

  for (const entry of ENTRIES) {
    const lines = [
      '"use strict";',
      'Object.defineProperty(exports, "__esModule", { value: true });',
      `const entry = require("./hookstamp.js").${entry};`,
      ...exported.get(entry).map((name) => `exports.${name} = entry.${name};`),
    ];
    writeFileSync(join(out, `${entry}.js`), `${lines.join("\n")}\n`);
  }
}
