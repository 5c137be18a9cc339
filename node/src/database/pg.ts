// A pool from `pg`. Nothing is prepared, since behind PgBouncer the next statement may reach
// another server.

import type { Statement } from "../backend/full.js";
import { WebhookConfigError } from "../errors.js";
import { type Driver, type Line, type Link, type Rows, toRows } from "./driver.js";
import { Nesting } from "./nesting.js";

/** A `Pool` from `pg`. */
export interface PgPool {
  readonly totalCount: number;
  connect(): Promise<unknown>;
}

/** A `Client` from `pg`, or one from its pool. */
export interface PgClient {
  escapeLiteral(text: string): string;
}

interface Pool extends PgPool {
  options: { max: number; onConnect?: (client: Client) => unknown };
  Client: new (options: object) => Client;
  connect(): Promise<Client>;
  emit(event: string, client: Client): unknown;
}

interface Result {
  rows: unknown[][];
}

interface Client {
  processID: number;
  query(...args: unknown[]): Promise<Result | Result[]>;
  on(event: string, listener: () => void): Client;
  off(event: string, listener: () => void): Client;
  connect(): Promise<unknown>;
  release(destroy?: boolean): void;
  end(): Promise<void>;
  unref?(): void;
}

const TOO_LATE = "delivery.db was used after its handler had ended: await every query";

export function pgDriver(source: PgPool): Driver {
  const pool = source as Pool;
  return {
    dialect: "postgresql",
    isBlocking: false,
    poolSize: pool.options.max,
    connect: async () => new PgLink(await pool.connect()),
    openLine: () => openLine(pool),
  };
}

/** A broken connection fails its next query too. With no listener, it would end the process. */
function ignore(): void {}

/** Fails as `query` does: through its callback if it has one. */
function refuse(callback: unknown): Promise<never> | undefined {
  const error = new WebhookConfigError(TOO_LATE);
  if (typeof callback !== "function") return Promise.reject(error);
  queueMicrotask(() => callback(error));
  return undefined;
}

/** The rows of the text's last statement. */
async function query(client: Client, text: string, values?: unknown[]): Promise<Rows> {
  const result = await client.query({ text, values, rowMode: "array" });
  return toRows((Array.isArray(result) ? (result.at(-1) as Result) : result).rows);
}

export function run(client: Client, statement: Pick<Statement, "text" | "values">): Promise<Rows> {
  return query(client, statement.text(), statement.values());
}

class PgLink implements Link {
  readonly #client: Client;
  #isLent = false;
  #isHeld = true;

  constructor(client: Client) {
    this.#client = client.on("error", ignore);
  }

  // The transaction's statements hold no text, so they can share a round trip with these two.
  begin(first: Statement): Promise<Rows> {
    return query(this.#client, `BEGIN; ${first.inline()}`);
  }

  async commit(last: Statement | undefined): Promise<void> {
    // If the statement fails, the server skips the commit.
    await this.#client.query(last === undefined ? "COMMIT" : `${last.inline()}; COMMIT`);
    this.#release(false);
  }

  run(statement: Statement): Promise<Rows> {
    return run(this.#client, statement);
  }

  lend(): Client {
    const [client, nesting] = [this.#client, new Nesting("ROLLBACK AND CHAIN")];
    const guarded = (config: unknown, ...rest: unknown[]) => {
      // By now the connection may hold another event's transaction.
      if (!this.#isLent) return refuse(rest.at(-1));
      const replacement = nesting.replace(Object(config).text ?? config);
      return client.query(replacement ?? config, ...rest);
    };
    this.#isLent = true;
    return new Proxy(client, {
      get: (_, name) =>
        name === "query" ? guarded : name === "release" ? ignore : Reflect.get(client, name),
    });
  }

  takeBack(): void {
    this.#isLent = false;
  }

  async rollback(): Promise<void> {
    await this.#client.query("ROLLBACK");
    this.#release(false);
  }

  discard(): void {
    this.#release(true);
  }

  #release(destroy: boolean): void {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    this.#client.release(destroy);
    this.#client.off("error", ignore);
  }
}

/** A connection that is set up as the pool's are, and that the pool does not count. */
async function openLine(pool: Pool): Promise<Line> {
  const client = new pool.Client(pool.options).on("error", ignore);
  const close = () => client.end().catch(ignore);
  try {
    await client.connect();
    await pool.options.onConnect?.(client);
    pool.emit("connect", client);
  } catch (error) {
    void close();
    throw error;
  }
  try {
    client.unref?.();
  } catch {
    // Only Node's own sockets can do this.
  }
  return {
    run: (statement) => run(client, statement),
    async listen(channel, onNews, onEnd) {
      // A pooler gives its clients process ids of its own. LISTEN would stay on a shared server.
      const [row] = await query(client, "SELECT pg_backend_pid()");
      if (Number(row?.[0]) !== client.processID) return false;
      client.on("notification", () => onNews()).on("end", onEnd);
      await client.query(`LISTEN "${channel.replaceAll('"', '""')}"`);
      return true;
    },
    close,
  };
}
