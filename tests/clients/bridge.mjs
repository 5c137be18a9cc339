// Makes the calls that arrive on standard input with the Node client, one a line, and prints each
// outcome. Python's tests can then hold both languages to the same rules.

import { createInterface } from "node:readline";
import { Client } from "hookstamp/client";

function revive(_, value) {
  if (value?.$time) return new Date(value.$time);
  return value?.$bytes ? Buffer.from(value.$bytes) : value;
}

async function make({ settings, method, ids, options, isEach }) {
  const client = new Client(...settings);
  if (!isEach) return client[method](...ids, options);
  return Array.fromAsync(client.each((cursor) => client[method](...ids, { ...options, cursor })));
}

for await (const line of createInterface({ input: process.stdin })) {
  const outcome = await make(JSON.parse(line, revive)).then(
    (answer) => ({ answer }),
    (error) => ({ error: { ...error, name: error.name, message: error.message } }),
  );
  console.log(JSON.stringify(outcome));
}
