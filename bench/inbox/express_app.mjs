// Express on PostgreSQL: our inbox, or standardwebhooks with graphile-worker. Given the argument
// "work", it is the worker.
import { openSync, writeSync } from "node:fs";
import express from "express";
import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { Inbox, Webhook } from "hookstamp";
import { webhook } from "hookstamp/express";
import pg from "pg";
import { Webhook as StandardWebhook } from "standardwebhooks";

const { PORT, SECRET, SIDE, STORAGE, TALLY } = process.env;
const tally = openSync(TALLY, "a");

/** Adds the time to a file that the benchmark watches. */
function note(event) {
  if (event.type !== "envelope.completed") return;
  writeSync(tally, Float64Array.of((performance.timeOrigin + performance.now()) / 1000));
}

function ours() {
  const inbox = new Inbox(new pg.Pool({ connectionString: STORAGE }), { name: "bench" });
  inbox.on("bona-fide", "envelope.completed", (delivery) => note(delivery.json()));
  return {
    route: () => [webhook(new Webhook(SECRET, { scheme: "bona-fide" }), inbox)],
    work: () => inbox.run(),
  };
}

function theirs() {
  // The settings of its own performance page.
  const worker = {
    connectionString: STORAGE,
    concurrentJobs: 24,
    maxPoolSize: 25,
    localQueue: { size: 500 },
    completeJobBatchDelay: 0,
    failJobBatchDelay: 0,
    logger: new Logger(() => () => {}),
  };
  return {
    async route() {
      const verifier = new StandardWebhook(SECRET);
      const queue = await makeWorkerUtils({ preset: { worker } });
      async function receive(req, res) {
        await queue.addJob("note", verifier.verify(req.body, req.headers));
        res.status(204).end();
      }
      return [express.raw({ type: "application/json" }), receive];
    },
    work: () => run({ preset: { worker }, taskList: { note } }),
  };
}

const side = SIDE === "ours" ? ours() : theirs();
if (process.argv[2] === "work") {
  await side.work();
} else {
  express()
    .post("/hooks", ...(await side.route()))
    .listen(Number(PORT), "127.0.0.1");
}
