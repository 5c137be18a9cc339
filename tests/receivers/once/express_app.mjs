import cluster from "node:cluster";

const { MECHANISM, PORT, SECRET, WORKS_BESIDE } = process.env;

async function serve() {
  const { default: express } = await import("express");
  const { Webhook } = await import("hookstamp");
  const { webhook } = await import("hookstamp/express");
  const { database, die, openInbox, work } = await import("./ledger.mjs");

  const wh = new Webhook(SECRET, { scheme: "bona-fide" });
  const app = express().post("/die", die);
  if (MECHANISM === "inbox") {
    const inbox = openInbox();
    app.post("/hooks", webhook(wh, inbox));
    if (WORKS_BESIDE === "True") await inbox.start();
  } else {
    app.post("/hooks", webhook(wh, work, { database, scope: "ledger" }));
  }
  app.listen(Number(PORT), "127.0.0.1");
}

function keepRunning() {
  cluster.fork().on("exit", keepRunning);
}

if (cluster.isPrimary) {
  keepRunning();
  keepRunning();
} else {
  await serve();
}
