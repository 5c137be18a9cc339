// A receiver for the sender's benchmarks and load tests, as cheap as Node can be. The first part of
// a request's path chooses what it does.
// node sender_receiver.mjs PORT

import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const CONTINUES = "HTTP/1.1 100 Continue\r\n\r\n".repeat(1000);

const arrived = new Set();
const counts = { hanging: 0, slow: 0, mostSlow: 0 };
const quiet = [];
let lastArrival = 0n;
let waiting = null;

function settle() {
  if (!waiting || arrived.size < waiting.count) return;
  waiting.response.end(String(lastArrival));
  waiting = null;
  arrived.clear();
}

function count(request, response) {
  lastArrival = process.hrtime.bigint();
  arrived.add(request.headers["webhook-id"] + request.url);
  response.writeHead(204).end();
  settle();
}

const PATHS = {
  count: (request, response) => request.resume().on("end", () => count(request, response)),
  /** Answers with the time at which the Nth distinct delivery was counted, and starts again. */
  until(_request, response, number) {
    waiting = { count: Number(number), response };
    settle();
  },
  slow(request, response, milliseconds) {
    counts.mostSlow = Math.max(counts.mostSlow, ++counts.slow);
    request.resume();
    setTimeout(() => {
      counts.slow--;
      count(request, response);
    }, Number(milliseconds));
  },
  status: (request, response, code) =>
    request.resume().on("end", () => response.writeHead(Number(code)).end()),
  hang(request) {
    counts.hanging++;
    request.resume().socket.on("close", () => counts.hanging--);
  },
  continue({ socket }) {
    const more = (error) => error || socket.write(CONTINUES, (it) => setImmediate(more, it));
    more();
  },
  /** Keeps each event's id and data, with the time of day at which it came. */
  async quiet(request, response) {
    const { id, data } = JSON.parse(await text(request));
    quiet.push({ id, data, at: Date.now() });
    response.writeHead(204).end();
  },
  report: (_request, response) => response.end(JSON.stringify({ ...counts, quiet })),
};

createServer({ requestTimeout: 0 }, (request, response) => {
  const [, name, argument] = request.url.split("/");
  PATHS[name](request, response, argument);
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 4096 });
