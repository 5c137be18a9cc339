import { DatabaseSync } from "node:sqlite";
import express from "express";
import { Inbox, Webhook } from "hookstamp";
import { webhook } from "hookstamp/express";

function record(delivery) {
  if (delivery.secretIndex > 0) console.info("this delivery needed an older secret");
  const { createdAt, data } = delivery.json();
  delivery.db
    .prepare(
      `INSERT INTO envelopes VALUES (:id, :status, :createdAt)
       ON CONFLICT (id) DO UPDATE SET status = :status, as_of = :createdAt
       WHERE as_of < :createdAt`,
    )
    .run({ id: data.envelope.id, status: data.envelope.status, createdAt });
}

export function createApp({ secrets, folder }) {
  const database = new DatabaseSync(`${folder}/app.db`, { timeout: 3000 });
  database.exec("CREATE TABLE IF NOT EXISTS envelopes (id TEXT PRIMARY KEY, status, as_of)");

  const inbox = new Inbox(`${folder}/inbox.db`, { database });
  inbox.on("bona-fide", "envelope.*", record);

  const app = express();
  app.post("/hooks/bona-fide", webhook(new Webhook(secrets, { scheme: "bona-fide" }), inbox));
  app.use(express.json()); // After the webhook, which reads its own body.
  return { app, inbox, database };
}
