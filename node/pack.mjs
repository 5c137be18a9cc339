// Writes the npm tarballs: one for each addon, and `hookstamp`, which depends on them optionally.
// Usage: node node/pack.mjs FOLDER ADDON...
// An addon is named for its platform, as in linux-x64-gnu.node. Build the WebAssembly first.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { buildJavaScript } from "./build/javascript.mjs";
import { manifest, ROOT, WASM_MODULES, wasmPath } from "./build/paths.mjs";

const LICENCES = {
  "LICENSE-APACHE": join(ROOT, "LICENSE-APACHE"),
  "LICENSE-MIT": join(ROOT, "LICENSE-MIT"),
};

const [out, ...addons] = process.argv.slice(2);
const staging = mkdtempSync(join(tmpdir(), "hookstamp-"));

// npm's trusted publishing wants the manifest to name the repository that publishes it.
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: slug } = process.env;
const repository = slug && { type: "git", url: `git+${server}/${slug}.git` };

/**
 * @param {{name: string}} fields
 * @param {Record<string, string>} files Where each file of the package comes from.
 */
function pack(fields, files) {
  const cwd = join(staging, fields.name);
  for (const [path, source] of Object.entries({ ...LICENCES, ...files })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    copyFileSync(source, join(cwd, path));
  }
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...fields, repository }, null, 2));
  const options = ["--loglevel=error", "--pack-destination", resolve(out)];
  execFileSync("npm", ["pack", ...options], { cwd, stdio: "inherit" });
}

/**
 * @param {string} addon
 * @returns {string} The package's name.
 */
function packAddon(addon) {
  const platform = basename(addon, ".node");
  const [os, cpu, libc] = platform.split("-");
  const fields = {
    name: `@hookstamp/${platform}`,
    version: manifest.version,
    description: `The ${platform} addon of hookstamp.`,
    license: manifest.license,
    main: "hookstamp.node",
    os: [os],
    cpu: [cpu],
    libc: libc && [libc === "gnu" ? "glibc" : libc],
  };
  pack(fields, { "hookstamp.node": addon });
  return fields.name;
}

try {
  mkdirSync(out, { recursive: true });
  const optionalDependencies = Object.fromEntries(
    addons.map((addon) => [packAddon(addon), manifest.version]),
  );
  await buildJavaScript(join(staging, manifest.name, "node", "dist"), { ownAddon: false });
  const { scripts, devDependencies, files, ...published } = manifest;
  const modules = Object.keys(WASM_MODULES).map((name) => [`node/${name}.wasm`, wasmPath(name)]);
  pack(
    { ...published, optionalDependencies },
    { ...Object.fromEntries(modules), "README.md": join(ROOT, "docs", "node.md") },
  );
} finally {
  rmSync(staging, { recursive: true });
}
