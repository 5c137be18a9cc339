// Gathers the TypeScript that napi-rs generates for each exported item into one file.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SOURCE } from "./paths.mjs";

const HEADING = "// Generated from bindings/js and bindings/node by node/build.mjs. Do not edit.";

/** @param {string[]} files What napi-rs wrote for each crate: a line of JSON for each item. */
export function writeDeclarations(files) {
  const lines = files.flatMap((file) => readFileSync(file, "utf8").trim().split("\n"));
  const items = lines.map((line) => JSON.parse(line));
  const members = (name) =>
    items
      .filter((item) => item.name === name && item.kind !== "fn")
      .flatMap(({ def }) => def.split(/\\n|\n/))
      .filter((line) => line.trim() !== "")
      .map((line) => `  ${line.trim().replace(/^\*/, " *")}\n`)
      .join("");
  const forms = {
    fn: ({ def }) => `export declare ${def}`,
    type: ({ name, def }) => `export type ${name} = ${def.trim()}`,
    interface: ({ name }) => `export interface ${name} {\n${members(name)}}`,
    struct: ({ name }) => `export declare class ${name} {\n${members(name)}}`,
  };
  const declarations = items
    .filter(({ kind }) => kind !== "impl")
    .sort((one, other) => (one.name < other.name ? -1 : 1))
    .map((item) => item.js_doc + forms[item.kind](item));
  const text = `${[HEADING, ...declarations].join("\n\n")}\n`;
  writeFileSync(join(SOURCE, "backend", "addon.d.ts"), text);
}
