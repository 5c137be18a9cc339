// The Node benchmark's Standard Webhooks cases, on WebAssembly, against `standardwebhooks` alone:
// it is the peer that also runs where node:crypto does not.

import assert from "node:assert/strict";
import { backend } from "hookstamp";
import { bundleWorker, RECEIVING_WORKER, VERIFYING_WORKER } from "../../node/test/wasm/workers.mjs";
import { Report } from "../node/measure.mjs";
import { asymmetric, otherPaths, signing, sizesAndShapes } from "../node/standard.mjs";

assert.equal(backend, "wasm", "set HOOKSTAMP_BACKEND=wasm");

class WasmReport extends Report {
  async compare(name, bytes, check, ours, ...peers) {
    const peer = peers.find(([peerName]) => peerName === "standardwebhooks");
    if (peer === undefined) return;
    const target = name === "verify, signature only" ? 2 : 1;
    await super.compare(name, bytes, check, ours, [peer[0], peer[1], target]);
  }
}

const report = new WasmReport("WebAssembly");
for (const group of [sizesAndShapes, otherPaths, signing, asymmetric]) await group(report);

for (const [name, worker, limit] of [
  ["a Worker that verifies, bundled", VERIFYING_WORKER, 400],
  ["a Worker with the Fetch adapter, bundled", RECEIVING_WORKER],
]) {
  report.figure(name, Math.round((await bundleWorker(worker)).bytes / 1000), "KB", limit ?? null);
}
report.save("wasm");
