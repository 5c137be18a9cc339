// Does what the core's transaction says. It awaits only promises, so with a blocking driver nothing
// else can use the connection between BEGIN and COMMIT.

import {
  type Ending,
  full,
  type Statement,
  type Ticket,
  type Transaction,
  type Upkeep,
  type Waits,
} from "../backend/full.js";
import { call, free } from "../core.js";
import { WebhookConfigError } from "../errors.js";
import { within } from "../receiving/stores.js";
import { type Awaitable, isThenable, kindOf } from "../values.js";
import {
  type Dialect,
  type Driver,
  type Line,
  type Link,
  type Rows,
  readFailure,
} from "./driver.js";

const NEEDS_SYNC =
  "with better-sqlite3 or node:sqlite a handler must be synchronous, since other requests " +
  "would join its transaction while it waited: remove async, and return no promise";

/** What the user passed as `database`. */
export class Database {
  readonly dialect: Dialect;
  /** Whether handlers must be synchronous. */
  readonly isBlocking: boolean;
  readonly poolSize: number | undefined;
  readonly #driver: Driver;
  readonly #upkeep: Upkeep;
  readonly #silenceSeconds: number;

  constructor(driver: Driver) {
    this.dialect = driver.dialect;
    this.isBlocking = driver.isBlocking;
    this.poolSize = driver.poolSize;
    this.#driver = driver;
    this.#upkeep = call(() => new full.Upkeep(String(driver.dialect)));
    // The database's own timeout comes first, and tells a busy key from a dead server.
    this.#silenceSeconds = full.limits().storeTimeoutSeconds + 1;
  }

  /** Throws if the handler is plainly of a kind that this database cannot have. */
  checkHandler(handler: unknown): void {
    if (this.isBlocking && kindOf(handler) === "AsyncFunction") {
      throw new WebhookConfigError(NEEDS_SYNC);
    }
  }

  /** A PostgreSQL connection that the user's pool does not count, if it is a pool from `pg`. */
  openLine(): Promise<Line> {
    return this.#driver.openLine();
  }

  /**
   * Runs `handle(db)` unless the ticket's event is done, and commits if it gives true. What it
   * throws is thrown again after the rollback.
   */
  async transact(
    ticket: Ticket | undefined,
    handle: (db: unknown) => Awaitable<boolean>,
  ): Promise<Ending> {
    const upkeep = this.#upkeep;
    const machine = ticket ? upkeep.start(ticket, now()) : upkeep.startKeyless(now());
    const hold = new Hold(this.#driver, this.#silenceSeconds);
    try {
      for (let action = machine.action(); action !== "end"; action = machine.action()) {
        if (action === "handle") {
          const succeeded = hold.lend(handle);
          machine.handled(succeeded instanceof Promise ? await succeeded : succeeded, now());
          continue;
        }
        try {
          const pending = hold.take(action, machine);
          const rows = pending instanceof Promise ? await pending : pending;
          if (action === "connect") machine.connected(now());
          else machine.replied(rows ?? [], now());
        } catch (error) {
          if (error instanceof WebhookConfigError) throw error;
          const { code, message } = readFailure(error);
          machine.failed(code, message, now());
        }
      }
      return machine.ending() as Ending;
    } catch (error) {
      await hold.rollback();
      throw error;
    } finally {
      free(machine);
    }
  }
}

/** A transaction's connection, if it has one. */
class Hold {
  readonly #driver: Driver;
  readonly #silenceSeconds: number;
  #link: Link | undefined;

  constructor(driver: Driver, silenceSeconds: number) {
    this.#driver = driver;
    this.#silenceSeconds = silenceSeconds;
  }

  take(action: string, machine: Transaction): Awaitable<Rows | undefined> {
    if (action === "connect") return this.#connect(machine.waits() as Waits);
    if (action === "rollback") return this.rollback();
    const [link, statement] = [this.#link as Link, machine.statement() ?? undefined];
    try {
      if (action === "commit") return after(link.commit(statement), () => this.#letGo());
      return this.#inTime(link[action as "begin" | "run"](statement as Statement));
    } finally {
      // A link reads its statement before it waits.
      if (statement !== undefined) free(statement);
    }
  }

  lend(handle: (db: unknown) => Awaitable<boolean>): Awaitable<boolean> {
    const link = this.#link as Link;
    let isPending = false;
    try {
      const result = handle(link.lend());
      if (!isThenable(result)) return result;
      const pending = Promise.resolve(result);
      if (this.#driver.isBlocking) {
        pending.catch(() => {});
        throw new WebhookConfigError(NEEDS_SYNC);
      }
      isPending = true;
      return pending.finally(() => link.takeBack());
    } finally {
      if (!isPending) link.takeBack();
    }
  }

  /** Never fails: a connection too broken to roll back has lost its transaction anyway. */
  rollback(): Awaitable<undefined> {
    const link = this.#link;
    const discard = () => void link?.discard();
    this.#letGo();
    try {
      const pending = link?.rollback();
      if (!(pending instanceof Promise)) return undefined;
      return within(this.#silenceSeconds, pending).then(() => undefined, discard);
    } catch {
      return discard();
    }
  }

  #connect({ afterMs, withinMs }: Waits): Awaitable<undefined> {
    const pause = afterMs > 0 && new Promise((resolve) => setTimeout(resolve, afterMs));
    const link = pause ? pause.then(() => this.#driver.connect()) : this.#driver.connect();
    const keep = (given: Link) => {
      this.#link = given;
      return undefined;
    };
    if (!(link instanceof Promise)) return keep(link);
    return within(withinMs / 1000, link).then(keep, (error) => {
      // The pool may yet hand one over.
      link.then(keep).then(
        () => this.rollback(),
        () => {},
      );
      throw error;
    });
  }

  /** A rollback would wait behind a statement that gets no reply. */
  #inTime(rows: Awaitable<Rows>): Awaitable<Rows> {
    if (!(rows instanceof Promise)) return rows;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#link?.discard();
        this.#letGo();
        reject(new Error("it did not answer in time"));
      }, this.#silenceSeconds * 1000);
      rows.finally(() => clearTimeout(timer)).then(resolve, reject);
    });
  }

  #letGo(): undefined {
    this.#link = undefined;
  }
}

function after<Result>(pending: Awaitable<void>, then: () => Result): Awaitable<Result> {
  return pending instanceof Promise ? pending.then(then) : then();
}

function now(): number {
  return performance.now();
}
