// A handler that writes one row, with `database` or, if ROUTE is "theirs", with its own key.
import { DatabaseSync } from "node:sqlite";
import express from "express";
import { Webhook } from "hookstamp";
import { webhook } from "hookstamp/express";
import pg from "pg";

const { DATABASE, PORT, ROUTE, SECRET } = process.env;

function onSqlite() {
  const database = new DatabaseSync(DATABASE);
  database.exec("PRAGMA synchronous = FULL");
  const [begin, key, work, commit] = [
    "BEGIN IMMEDIATE",
    "INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING",
    "INSERT INTO payments VALUES (?, ?)",
    "COMMIT",
  ].map((text) => database.prepare(text));
  const pay = (delivery) => work.run(delivery.id, delivery.json().type);
  function theirs(delivery) {
    begin.run();
    if (key.run(delivery.id).changes) pay(delivery);
    commit.run();
  }
  return { database, ours: pay, theirs };
}

function onPostgres() {
  const database = new pg.Pool({ connectionString: DATABASE });
  const pay = (db, delivery) =>
    db.query("INSERT INTO payments VALUES ($1, $2)", [delivery.id, delivery.json().type]);
  async function theirs(delivery) {
    const db = await database.connect();
    await db.query("BEGIN");
    const key = await db.query("INSERT INTO seen VALUES ($1) ON CONFLICT DO NOTHING", [
      delivery.id,
    ]);
    if (key.rowCount) await pay(db, delivery);
    await db.query("COMMIT");
    db.release();
  }
  return { database, ours: (delivery) => pay(delivery.db, delivery), theirs };
}

const { database, ours, theirs } = DATABASE.includes("://") ? onPostgres() : onSqlite();
const wh = new Webhook(SECRET, { scheme: "bona-fide" });
const route =
  ROUTE === "ours" ? webhook(wh, ours, { database, scope: "bench" }) : webhook(wh, theirs);

express().post("/hooks", route).listen(Number(PORT), "127.0.0.1");
