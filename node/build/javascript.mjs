// Builds what package.json's `exports` names. Each runtime gets one copy of each class, which all
// of its entry points share.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { manifest, ROOT, SOURCE, WASM_MODULES, wasmPath } from "./paths.mjs";

const ENTRIES = Object.values(manifest.exports)
  .filter((conditions) => conditions.default !== undefined)
  .map((conditions) => basename(conditions.default, ".js"));

const BACKEND = join(SOURCE, "backend");

const hasWasm = () => Object.keys(WASM_MODULES).map(wasmPath).every(existsSync);

/** @param {"index" | "full"} name */
const wasmLoader = (name) => join(BACKEND, hasWasm() ? `${name}.wasm.ts` : "absent.ts");

/**
 * @param {string} out The package's node/dist.
 * @param {{ownAddon: boolean}} options Whether the addon is in the package, or in one of its own.
 */
export async function buildJavaScript(out, { ownAddon }) {
  const common = {
    absWorkingDir: ROOT,
    bundle: true,
    target: "es2025",
    supported: { "import-attributes": true },
    define: {
      HOOKSTAMP_OWN_ADDON: String(ownAddon),
      HOOKSTAMP_VERSION: JSON.stringify(manifest.version),
    },
  };
  rmSync(out, { recursive: true, force: true });

  // Edge runtimes compile nothing at run time, so the platform's bundler must see the module itself.
  await buildModules(common, join(out, "workerd"), importingWasm(""));
  await buildModules(common, join(out, "edge-light"), importingWasm("?module"));
  await buildModules(common, join(out, "browser"), embeddingWasm("../.."));
  await buildCommonJs(common, out);
  for (const name of hasWasm() ? Object.keys(WASM_MODULES) : []) {
    writeFileSync(join(out, `${name}.wasm.json`), `"${readFileSync(wasmPath(name), "base64")}"`);
  }

  tsc("tsconfig.json", "--outDir", out);
  copyFileSync(join(BACKEND, "addon.d.ts"), join(out, "backend", "addon.d.ts"));
}

/** Checks the TypeScript against what wasm-bindgen declares, as the build does for the addon. */
export function checkAgainstWasm() {
  tsc("tsconfig.wasm.json");
}

/**
 * @param {string} project
 * @param {string[]} options
 */
function tsc(project, ...options) {
  const program = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const args = [program, "--project", join(ROOT, "node", project), ...options];
  execFileSync(process.execPath, args, { stdio: "inherit" });
}

/**
 * Leaves each WebAssembly module as an import of its file.
 *
 * @param {string} query
 * @returns {import("esbuild").Plugin}
 */
function importingWasm(query) {
  const setup = ({ onResolve }) =>
    onResolve({ filter: /_bg\.wasm$/ }, ({ path }) => ({
      path: `../../../${basename(path, "_bg.wasm")}.wasm${query}`,
      external: true,
    }));
  return { name: "import the WebAssembly", setup };
}

/**
 * Takes each WebAssembly module from base64 in a JSON file. Every bundler can follow that, from
 * CommonJS and from an ES module, so the package needs only one such copy.
 *
 * @param {string} dist The way from the importing file to node/dist.
 * @returns {import("esbuild").Plugin}
 */
function embeddingWasm(dist) {
  const setup = ({ onResolve, onLoad }) => {
    onResolve({ filter: /\.wasm\.json$/ }, ({ path }) => ({ path, external: true }));
    onLoad({ filter: /_bg\.wasm$/ }, ({ path }) => ({
      contents: `
        import text from "${dist}/${basename(path, "_bg.wasm")}.wasm.json" with { type: "json" };
        export default Uint8Array.fromBase64(text);`,
    }));
  };
  return { name: "embed the WebAssembly", setup };
}

/**
 * Each source file stays a module of its own, so that a bundler can drop those that a program does
 * not use, and the larger WebAssembly module with them.
 *
 * @param {import("esbuild").BuildOptions} common
 * @param {string} outdir
 * @param {import("esbuild").Plugin} wasm
 */
async function buildModules(common, outdir, wasm) {
  const setup = ({ onResolve }) => {
    onResolve({ filter: /^\..*\.js$/ }, ({ path }) => {
      if (!path.includes("/generated/")) return { path: `${path.slice(0, -2)}mjs`, external: true };
    });
  };
  const sources = globSync("**/*.ts", { cwd: SOURCE, exclude: ["backend/*"] });
  await build({
    ...common,
    entryPoints: [
      ...sources.map((file) => ({ in: join(SOURCE, file), out: file.slice(0, -".ts".length) })),
      ...["index", "full"].map((name) => ({ in: wasmLoader(name), out: `backend/${name}` })),
    ],
    outdir,
    outExtension: { ".js": ".mjs" },
    format: "esm",
    plugins: [wasm, { name: "keep the modules apart", setup }],
  });
}

/**
 * One file loads twice as fast as many. The entry points spell out their names, which spares
 * `import` from scanning that file for them.
 *
 * @param {import("esbuild").BuildOptions} common
 * @param {string} out
 */
async function buildCommonJs(common, out) {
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
  await build({
    ...options,
    entryPoints: [wasmLoader("full")],
    outfile: join(out, "embedded.js"),
    plugins: [embeddingWasm(".")],
  });

  const { metafile } = await build({
    ...options,
    entryPoints: ENTRIES.map((entry) => join(SOURCE, `${entry}.ts`)),
    external: ["node:*", "./embedded.js"],
    format: "esm",
    outdir: out,
    metafile: true,
    write: false,
  });
  for (const [path, { exports }] of Object.entries(metafile.outputs)) {
    const entry = basename(path, ".js");
    const lines = [
      '"use strict";',
      'Object.defineProperty(exports, "__esModule", { value: true });',
      `const entry = require("./hookstamp.js").${entry};`,
      ...exports.map((name) => `exports.${name} = entry.${name};`),
    ];
    writeFileSync(join(out, `${entry}.js`), `${lines.join("\n")}\n`);
  }
}
