// What the Node programs of the exactly-once tests share. ledger.py is the same for Python.
import { existsSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import { Inbox } from "hookstamp";
import pg from "pg";

const { DATABASE, FOLDER, INBOX_FILE, LEASE } = process.env;
const usesPostgres = DATABASE.startsWith("postgres://");

export const database = usesPostgres
  ? new pg.Pool({ connectionString: DATABASE, max: 6 }).on("error", ({ message }) => {
      console.error(message);
    })
  : new DatabaseSync(DATABASE);

export const die = () => process.kill(process.pid, "SIGKILL");

function misbehave(delivery, orders) {
  const marker = `${FOLDER}/killed-${delivery.id}`;
  if (orders.is_poison || (orders.kills_worker && !existsSync(marker))) {
    writeFileSync(marker, "");
    die();
  }
  if (Math.random() < orders.failure_rate) throw new Error("the handler failed");
}

async function workOnPostgres(delivery) {
  await delivery.db.query("INSERT INTO writes VALUES ($1, 'node')", [delivery.id]);
  const orders = delivery.json();
  await setTimeout(orders.seconds * 1000);
  misbehave(delivery, orders);
}

function workOnSqlite(delivery) {
  delivery.db.prepare("INSERT INTO writes VALUES (?, 'node')").run(delivery.id);
  misbehave(delivery, delivery.json());
}

/** Writes first, so that every failure has something to undo. */
export const work = usesPostgres ? workOnPostgres : workOnSqlite;

export function openInbox() {
  const inbox = new Inbox(usesPostgres ? database : INBOX_FILE, {
    name: "ledger",
    database,
    retry: Array(30).fill(0.05),
    lease: Number(LEASE),
  });
  for (const source of ["bona-fide", "flood"]) inbox.on(source, "*", work);
  return inbox;
}
