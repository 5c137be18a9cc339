// The worker that processes.test.mjs starts: worker.mjs ADDRESS run|drain|cluster

import cluster from "node:cluster";
import { once } from "node:events";
import { Inbox } from "hookstamp";
import pg from "pg";

const [address, mode] = process.argv.slice(2);
const quiet = () => {};

function openInbox() {
  const where = address.includes("://") ? new pg.Pool({ connectionString: address }) : address;
  const logger = { info: quiet, warn: quiet, error: quiet };
  const lease = mode === "drain" ? 0.3 : undefined;
  return new Inbox(where, { name: "billing", concurrency: 2, retry: [], lease, logger })
    .on("stripe", "until.signalled", () => once(process, "SIGTERM"))
    .on("stripe", "kills", () => process.kill(process.pid, "SIGKILL"))
    .on("stripe", "*", quiet);
}

if (mode !== "cluster") {
  await openInbox()[mode]();
} else if (cluster.isWorker) {
  await openInbox().start();
  process.send("started");
} else {
  await Promise.all([cluster.fork(), cluster.fork()].map((worker) => once(worker, "message")));
  console.log("started");
  await once(process.stdin.resume(), "end");
  cluster.disconnect();
}
