// Each kind of `database` behind one face, so that one test can hold them all to a rule.

import { randomUUID } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import BetterSqlite from "better-sqlite3";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { Webhook } from "hookstamp";
import pg from "pg";
import { fromDrizzle } from "../../examples/database/drizzle.mjs";
import { frameworks, post, recordingLogger, storePath } from "../servers.mjs";
import { BODY, SECRET, signed } from "../support.mjs";

const TABLE = "CREATE TABLE work (event text NOT NULL, step text NOT NULL)";

export const SERVERS = { postgres: process.env.POSTGRES_URL, pgbouncer: process.env.PGBOUNCER_URL };
if (!SERVERS.postgres) throw new Error("run this under scripts/with-postgres");

export function openPool(context, url, options) {
  const pool = new pg.Pool({ connectionString: url, ...options }).on("error", () => {});
  context.after(() => pool.end());
  return pool;
}

async function onItsOwn(url, text) {
  const client = await new pg.Client(url).connect();
  try {
    return (await client.query({ text, rowMode: "array" })).rows;
  } finally {
    await client.end();
  }
}

/** One for each test file, since they run side by side. */
const name = `hookstamp_${randomUUID().replaceAll("-", "")}`;
await onItsOwn(`${SERVERS.postgres}/postgres`, `CREATE DATABASE ${name}`);

/** An emptied database. `sql` runs on another connection, and gives rows as arrays. */
export async function postgresPlace(server = "postgres") {
  const run = (text) => onItsOwn(`${SERVERS.postgres}/${name}`, text);
  await run(`DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${TABLE}`);
  return { address: `${SERVERS[server]}/${name}`, sql: run, isSqlite: false };
}

/** `Sqlite` is the application's own class, since two copies of SQLite ignore each other's locks. */
function sqlitePlace(context, Sqlite) {
  const address = storePath(context);
  const other = new Sqlite(address);
  context.after(() => other.close());
  other.exec(TABLE);
  function run(text) {
    if (/^SELECT/.test(text)) return other.prepare(text).all().map(Object.values);
    other.exec(text);
  }
  return { address, sql: run, isSqlite: true };
}

const onSqlite = (Sqlite, open) => (context) => {
  const place = sqlitePlace(context, Sqlite);
  const source = open(place.address);
  context.after(() => source.close());
  return { place, source, isBlocking: true, execute: (db, text) => db.exec(text) };
};

const onPool = (server) => async (context) => {
  const place = await postgresPlace(server);
  return { place, source: openPool(context, place.address), execute: (db, text) => db.query(text) };
};

const onDrizzle = (server) => async (context) => {
  const place = await postgresPlace(server);
  const source = fromDrizzle(drizzle(openPool(context, place.address)));
  return { place, source, execute: (tx, text) => tx.execute(sql.raw(text)) };
};

function ownObjectOnSqlite(context) {
  const place = sqlitePlace(context, DatabaseSync);
  const source = {
    dialect: "sqlite",
    async transaction(work) {
      using db = new DatabaseSync(place.address);
      db.exec("BEGIN");
      await work(db);
      db.exec("COMMIT");
    },
    query: (db, text, values) => db.prepare(text).all(...values),
  };
  return { place, source, execute: (db, text) => db.exec(text) };
}

export const clients = {
  pg: onPool("postgres"),
  "pg behind PgBouncer": onPool("pgbouncer"),
  "better-sqlite3": onSqlite(BetterSqlite, (path) => new BetterSqlite(path).defaultSafeIntegers()),
  "node:sqlite": onSqlite(DatabaseSync, (path) => new DatabaseSync(path, { returnArrays: true })),
  Drizzle: onDrizzle("postgres"),
  "Drizzle behind PgBouncer": onDrizzle("pgbouncer"),
  "an object on SQLite": ownObjectOnSqlite,
};

export const write = (step, event = "msg_1") => `INSERT INTO work VALUES ('${event}', '${step}')`;

export function* writeOnce({ id }) {
  yield write("a", id);
}

/**
 * Serves a route whose handler each request brings with it. A handler is a generator that yields
 * SQL, so that one serves blocking and async clients alike.
 */
export async function serve(context, client, { framework = "Express 5", ...options } = {}) {
  const [handlers, logger] = [new Map(), recordingLogger()];

  function drive(db, steps, { done, value }) {
    if (done) return value;
    const go = (method) => (result) => drive(db, steps, steps[method](result));
    const run = () => (typeof value === "string" ? client.execute(db, value) : value);
    if (!client.isBlocking) return Promise.try(run).then(go("next"), go("throw"));
    let result;
    try {
      result = run();
    } catch (error) {
      return go("throw")(error);
    }
    return go("next")(result);
  }

  function handler(delivery, ...rest) {
    const answer = (status) => frameworks[framework].answer(status, "mine", ...rest);
    const steps = handlers.get(delivery.headers["x-handler"])(delivery, answer);
    return drive(delivery.db, steps, steps.next());
  }

  const settings = { database: client.source, scope: "billing", logger, ...options };
  const origin = await frameworks[framework].serve(context, new Webhook(SECRET), handler, settings);

  function send(steps = writeOnce, id = "msg_1") {
    const name = randomUUID();
    handlers.set(name, steps);
    const headers = { ...signed(BODY, { id }), "x-handler": name };
    return post(`${origin}/hooks/a`, { body: BODY, headers });
  }
  const column = async (text) => (await client.place.sql(text)).flat();
  return {
    send,
    logger,
    deliver: async (...request) => (await send(...request)).status,
    steps: (id = "msg_1") => column(`SELECT step FROM work WHERE event = '${id}' ORDER BY step`),
    keys: async () => Number(await column("SELECT count(*) FROM hookstamp_handled")),
  };
}
