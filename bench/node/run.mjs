// Usage: node bench/node/run.mjs [group...]. Only a run of every group saves its results.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { idsAndTopics } from "./events.mjs";
import { Report } from "./measure.mjs";
import * as providers from "./providers.mjs";
import * as standard from "./standard.mjs";

function importTime(report) {
  for (const [name, extension, load] of [
    ["require", "cjs", 'require("hookstamp")'],
    ["import", "mjs", 'await import("hookstamp")'],
  ]) {
    // From a file, as in an app, so that Node's own loader has started by then.
    const script = fileURLToPath(
      new URL(`../../target/bench-import.${extension}`, import.meta.url),
    );
    const timed = `const start = performance.now(); ${load}; const ms = performance.now() - start;`;
    writeFileSync(script, `${timed} console.log(ms);`);
    const run = () => Number(execFileSync(process.execPath, [script]));
    const best = Math.min(...Array.from({ length: 15 }, run));
    report.figure(`${name} the package`, Number(best.toFixed(2)), "ms", 10);
  }
}

const groups = { ...standard, ...providers, idsAndTopics, importTime };
const chosen = process.argv.slice(2);
const report = new Report("Node");
const everything = [
  "sizesAndShapes",
  "idsAndTopics",
  "otherPaths",
  "signing",
  "asymmetric",
  "officialPackages",
  "otherAlgorithms",
  "importTime",
];
for (const name of chosen.length > 0 ? chosen : everything) await groups[name](report);
if (chosen.length === 0) report.save("node");
