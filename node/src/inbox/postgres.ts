// The inbox in PostgreSQL. Its connections are outside the pool that handlers use.

import { full, type InboxQuery, type InboxReply, type InboxUpkeep } from "../backend/full.js";
import { call, free } from "../core.js";
import { type Line, type Rows, readFailure } from "../database/driver.js";
import type { Database } from "../database/index.js";
import { WebhookConfigError } from "../errors.js";
import { within } from "../receiving/stores.js";
import type { Channel, InboxStore, Watcher } from "./store.js";

type Statement = Parameters<Line["run"]>[0];

/**
 * A connection that is silent for this long is left for a new one. The time doubles while that does
 * not help, so that a locked table does not collect connections.
 */
const FIRST_PATIENCE_SECONDS = 10;
const MOST_PATIENCE_SECONDS = 300;

const LINGER_MS = 60_000;
const RELISTEN_MS = 500;

export function postgresStore(database: Database, onNews: () => void): InboxStore {
  if (database.dialect !== "postgresql") {
    throw new WebhookConfigError(
      'an inbox in SQLite has a file of its own: pass a path, such as "inbox.db", and give this ' +
        "client as database",
    );
  }
  const upkeep = full.inboxUpkeep();
  return {
    channel: () => new PostgresChannel(database, upkeep, onNews),
    watch: (watcher) => listen(database, upkeep.channel, watcher),
  };
}

class PostgresChannel implements Channel {
  readonly #database: Database;
  readonly #upkeep: InboxUpkeep;
  readonly #onNews: () => void;
  #line: Line | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #patience = FIRST_PATIENCE_SECONDS;
  #lingering: ReturnType<typeof setTimeout> | undefined;
  #owesNotice = false;
  #nextNotice = 0;

  constructor(database: Database, upkeep: InboxUpkeep, onNews: () => void) {
    this.#database = database;
    this.#upkeep = upkeep;
    this.#onNews = onNews;
  }

  async run(query: InboxQuery): Promise<InboxReply> {
    const isNews = query.isNews();
    const statement = toStatement(query.takeText(), query.takeValues());
    const rows = await this.#inTurn(() => this.#run(statement)).catch((cause) => {
      if (cause instanceof WebhookConfigError) throw cause;
      const { message } = readFailure(cause);
      throw new Error(`cannot use the inbox in PostgreSQL: ${message}`, { cause });
    });
    this.#patience = FIRST_PATIENCE_SECONDS;
    clearTimeout(this.#lingering);
    this.#lingering = unheld(setTimeout(() => this.release(), LINGER_MS));
    if (isNews) this.#announce();
    return new full.InboxReply(rows);
  }

  release(): Promise<void> {
    clearTimeout(this.#lingering);
    return this.#inTurn(async () => {
      await this.#notify();
      await this.#drop();
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async #run(statement: Statement): Promise<Rows> {
    if (this.#line !== undefined) {
      try {
        return await this.#patiently(this.#line.run(statement));
      } catch {
        // The server may have restarted while this connection was idle.
        void this.#drop();
      }
    }
    try {
      const line = await openLine(this.#database);
      this.#line = line;
      await this.#patiently(line.run(toStatement(this.#upkeep.create)));
      checkVersion(await this.#patiently(line.run(toStatement(this.#upkeep.version))));
      return await this.#patiently(line.run(statement));
    } catch (error) {
      void this.#drop();
      throw error;
    }
  }

  async #patiently(pending: Promise<Rows>): Promise<Rows> {
    const [seconds, began] = [this.#patience, performance.now()];
    try {
      return await within(seconds, pending);
    } finally {
      const wasSilent = performance.now() - began > seconds * 900;
      if (wasSilent) this.#patience = Math.min(2 * seconds, MOST_PATIENCE_SECONDS);
    }
  }

  async #drop(): Promise<void> {
    const line = this.#line;
    this.#line = undefined;
    await close(line);
  }

  #announce(): void {
    this.#onNews();
    if (this.#owesNotice) return;
    this.#owesNotice = true;
    const notify = () => void this.#inTurn(() => this.#notify());
    const pause = this.#nextNotice - performance.now();
    if (pause > 0) setTimeout(notify, pause);
    else notify();
  }

  /** Workers poll as well, so a notice that is lost only delays them. */
  async #notify(): Promise<void> {
    if (!this.#owesNotice) return;
    this.#owesNotice = false;
    this.#nextNotice = performance.now() + this.#upkeep.notifyEveryMs;
    const notifying = this.#line?.run(toStatement(this.#upkeep.notify));
    if (notifying) await this.#patiently(notifying).catch(() => void this.#drop());
  }
}

/** Where notifications cannot arrive, the worker is left to poll. */
function listen(database: Database, channel: string, watcher: Watcher): () => void {
  let [isOver, line] = [false, undefined as Line | undefined];

  async function listenOnce(): Promise<void> {
    const ended = Promise.withResolvers<void>();
    try {
      line = await openLine(database);
      const listening = line.listen(channel, () => watcher.wake(), ended.resolve);
      if (isOver || !(await within(FIRST_PATIENCE_SECONDS, listening))) return;
      watcher.setListening(true);
      await ended.promise;
    } catch {
      // The worker's own queries meet the same fault, and report it.
    } finally {
      void close(line);
    }
    if (isOver) return;
    watcher.setListening(false);
    unheld(setTimeout(() => isOver || listenOnce(), RELISTEN_MS));
  }

  void listenOnce();
  return () => {
    isOver = true;
    void close(line);
  };
}

async function openLine(database: Database): Promise<Line> {
  const opening = database.openLine();
  return within(FIRST_PATIENCE_SECONDS, opening).catch((error) => {
    opening.then(close, () => {});
    throw error;
  });
}

async function close(line: Line | undefined): Promise<void> {
  if (line !== undefined) await within(1, line.close()).catch(() => {});
}

function checkVersion(rows: Rows): void {
  const reply = new full.InboxReply(rows);
  call(() => reply.checkVersion());
  free(reply);
}

function toStatement(text: string, values: ReturnType<Statement["values"]> = []): Statement {
  return { text: () => text, values: () => values };
}

/** A timer that does not keep the process alive. */
function unheld<Timer>(timer: Timer): Timer {
  Object(timer).unref?.();
  return timer;
}
