// Builds the two forms of the core: node/hookstamp.node, and the WebAssembly modules beside it.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeDeclarations } from "./declarations.mjs";
import { ADDON, GENERATED, ROOT, WASM_MODULES, wasmPath } from "./paths.mjs";

const WASM_TARGET = "wasm32-unknown-unknown";
const WASM_OPT = join(ROOT, "node_modules", "binaryen", "bin", "wasm-opt");

/** @param {string} profile A Cargo profile. */
export function buildAddon(profile) {
  // With musl, Rust links statically unless told otherwise, and then makes no shared library.
  const isMusl = rustc("--print", "host-tuple").endsWith("-musl");
  const flags = `${process.env.RUSTFLAGS ?? ""} -C target-feature=-crt-static`;
  const env = isMusl ? { RUSTFLAGS: flags } : {};
  const messages = cargo("build", ["-p", "hookstamp-node", "--profile", profile], env);
  // Writing over an addon would crash any process that has it loaded; renaming does not.
  copyFileSync(library(messages, "hookstamp_node"), `${ADDON}.new`);
  renameSync(`${ADDON}.new`, ADDON);

  const declarationsOf = (crate) => {
    const isIts = ({ out_dir, package_id }) => out_dir && package_id.includes(`#${crate}@`);
    return join(messages.find(isIts).out_dir, crate);
  };
  writeDeclarations(["hookstamp-js", "hookstamp-node"].map(declarationsOf));
}

export function buildWasm() {
  const generator = cargo("build", ["-p", "hookstamp-js-generator"]).find(
    (message) => message.executable,
  ).executable;
  // Flags meant for this machine would replace the ones in .cargo/config.toml.
  const env = { RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined };
  for (const [name, features] of Object.entries(WASM_MODULES)) {
    const crate = ["-p", "hookstamp-js", "--no-default-features", `--features=${features}`];
    const form = ["--crate-type=cdylib", "--profile=wasm", `--target=${WASM_TARGET}`];
    const built = library(cargo("rustc", [...crate, ...form, shortPaths()], env), "hookstamp_js");
    execFileSync(generator, [built, GENERATED, name], { stdio: "inherit" });
    const module = join(GENERATED, `${name}_bg.wasm`);
    execFileSync(process.execPath, [WASM_OPT, "-Oz", module, "-o", module]);
    copyFileSync(module, wasmPath(name));
  }
}

/** Cargo's option that keeps this machine's folders out of the messages of panics. */
function shortPaths() {
  const registries = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "src");
  const folders = existsSync(registries) ? readdirSync(registries) : [];
  const flags = folders.map((folder) => `--remap-path-prefix=${join(registries, folder)}=`);
  return `--config=target.${WASM_TARGET}.rustflags=${JSON.stringify(flags)}`;
}

/** @returns {boolean} Whether Rust has the WebAssembly target, or rustup could add it. */
export function obtainWasmTarget() {
  if (existsSync(rustc("--print", "target-libdir", "--target", WASM_TARGET))) return true;
  return spawnSync("rustup", ["target", "add", WASM_TARGET], { stdio: "inherit" }).status === 0;
}

/** @param {string[]} args */
function rustc(...args) {
  try {
    return execFileSync("rustc", args, { cwd: ROOT, encoding: "utf8" }).trim();
  } catch (cause) {
    throw new Error("Building hookstamp from source needs Rust, and rustc did not run.", { cause });
  }
}

/**
 * @param {string} command
 * @param {string[]} options
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {object[]} Cargo's messages about what it built.
 */
function cargo(command, options, env) {
  const args = [command, "--locked", ...options, "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    stdio: ["ignore", "pipe", "inherit"],
  });
  return messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/**
 * @param {object[]} messages
 * @param {string} name
 * @returns {string} The path of the shared library or WebAssembly module.
 */
function library(messages, name) {
  return messages
    .filter((message) => message.target?.name === name)
    .flatMap((artifact) => artifact.filenames ?? [])
    .find((file) => /\.(so|dylib|dll|wasm)$/.test(file));
}
