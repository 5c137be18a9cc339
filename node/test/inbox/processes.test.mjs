// Workers in processes of their own: signals, crashes and a cluster.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "node:test";
import { until } from "../servers.mjs";
import { counts, send, stores, untilCounts } from "./inboxes.mjs";

function startWorker(context, { where, place }, mode) {
  const program = [`${import.meta.dirname}/worker.mjs`, place?.address ?? where, mode];
  const child = spawn(process.execPath, program, { stdio: ["pipe", "pipe", "inherit"] });
  context.after(() => child.kill("SIGKILL"));
  return { child, exited: once(child, "exit") };
}

for (const kind of ["SQLite", "PostgreSQL"]) {
  describe(kind, () => {
    test("SIGTERM finishes what runs, and the process then ends by itself", async (context) => {
      const make = await stores[kind](context);
      const [inbox, { child, exited }] = [make(), startWorker(context, make, "run")];
      await send(inbox, 3, { topic: "until.signalled" });
      await untilCounts(inbox, { running: 2, waiting: 1 });
      child.kill("SIGTERM");
      assert.deepEqual([await exited, await counts(inbox)], [[0, null], { done: 2, waiting: 1 }]);
    });

    test("a cluster's workers share the work, and end when disconnected", async (context) => {
      const make = await stores[kind](context);
      const [inbox, { child, exited }] = [make(), startWorker(context, make, "cluster")];
      await once(child.stdout, "data");
      await send(inbox, 20);
      await untilCounts(inbox, { done: 20 });
      child.stdin.end();
      assert.deepEqual(await exited, [0, null]);
    });
  });
}

test("an event that kills its worker ends up dead, and takes no other with it", async (context) => {
  const make = await stores.SQLite(context);
  const inbox = make();
  await send(inbox, ["poison"], { topic: "kills" });
  await send(inbox, 5);
  await until(async () => {
    await startWorker(context, make, "drain").exited;
    const { waiting, running } = await inbox.counts();
    return waiting + running === 0;
  });
  assert.deepEqual(await counts(inbox), { done: 5, dead: 1 });
  assert.match((await inbox.list({ id: "poison" }))[0].error, /its worker died/);
});
