// Commits rows to an outbox, and prints the microseconds for each until its delivery.
// echo '{"mode", "outbox", "receiver", "data", "count"}' | node outbox_load.mjs

import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const WARM_UP = 3000;
const INSERT = `INSERT INTO hookstamp_outbox (tenant, mode, type, data)
  SELECT 'acme', 'test', 'timed', $1::text FROM generate_series(1, $2::integer)`;

const { mode, outbox, receiver, data, count } = await json(process.stdin);
const db = await new pg.Client(outbox).connect();

/** From just before the COMMIT. The receiver reads the same monotonic clock. */
async function untilReceived(rows) {
  await db.query("BEGIN");
  await db.query(INSERT, [data, rows]);
  const start = process.hrtime.bigint();
  await db.query("COMMIT");
  const end = await (await fetch(`${receiver}/until/${rows}`)).text();
  return Number(BigInt(end) - start) / 1000 / rows;
}

const MODES = {
  async rate() {
    await untilReceived(Math.min(WARM_UP, count));
    return [await untilReceived(count)];
  },
  async idle() {
    const times = [];
    while (times.length < count) {
      // Unevenly, so as not to fall in step with a relay that polls.
      await sleep(30 + 20 * Math.random());
      times.push(await untilReceived(1));
    }
    return times;
  },
};

console.log(JSON.stringify(await MODES[mode]()));
await db.end();
