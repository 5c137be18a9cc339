import assert from "node:assert/strict";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { generateSecret, Webhook } from "hookstamp";
import { signedEvent } from "hookstamp/testing";
import supertest from "supertest";
import { createApp } from "./app.mjs";

test("a completed envelope is recorded", async () => {
  using folder = mkdtempDisposableSync(`${tmpdir()}/receiver-`);
  const secret = generateSecret();
  const { app, inbox, database } = createApp({ secrets: [secret], folder: folder.path });

  const sender = new Webhook(secret, { scheme: "bona-fide" });
  const { headers, body } = signedEvent(sender, "envelope.completed", {
    data: { envelope: { id: "env_1" } },
  });
  await supertest(app).post("/hooks/bona-fide").set(headers).send(body).expect(204);
  await inbox.drain();

  const envelope = database.prepare("SELECT status FROM envelopes WHERE id = 'env_1'").get();
  assert.equal(envelope.status, "completed");
});
