// Drives the core's worker: runs its queries and its jobs, and decides nothing.

import type { AsyncLocalStorage } from "node:async_hooks";
import type { InboxEntry, InboxQuery, InboxWorker } from "../backend/full.js";
import { call, free } from "../core.js";
import type { Database } from "../database/index.js";
import { writeLog } from "../receiving/life.js";
import type { Logger } from "../receiving/options.js";
import { within } from "../receiving/stores.js";
import { describeError, describeFailure } from "../values.js";
import { deliveryOf, Entry, type Facts } from "./entry.js";
import { DONE, handleInTransaction, type InboxHandler, outcomeOfThrow } from "./handling.js";
import { soon } from "./saving.js";
import { ask, type Channel, type InboxStore, type Watcher } from "./store.js";

/** For how long the end waits for `onDead`. */
const REPORT_SECONDS = 10;

export interface Setting {
  store: InboxStore;
  handlers: InboxHandler[];
  database: Database | undefined;
  logger: Logger;
  onDead: ((entry: Entry) => unknown) | undefined;
}

export class Worker implements Watcher {
  /** Gives how many handlers ran. It rejects if the store failed, and stayed down to the end. */
  readonly ended: Promise<number>;
  readonly #end = Promise.withResolvers<number>();
  readonly #machine: InboxWorker;
  readonly #setting: Setting;
  readonly #channel: Channel;
  readonly #unwatch: (() => void) | undefined;
  /** For each running job, what abandons it. */
  readonly #running = new Map<number, () => void>();
  readonly #reports = new Set<Promise<void>>();
  readonly #inside: AsyncLocalStorage<true> | undefined;
  readonly #inOwnContext: (work: () => void) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isDue = false;
  #isOver = false;

  constructor(machine: InboxWorker, setting: Setting, drains: boolean) {
    this.ended = this.#end.promise;
    this.#machine = machine;
    this.#setting = setting;
    this.#channel = setting.store.channel();
    // A request that wakes the worker must not pass its own context on to the handlers.
    const Storage = globalThis.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage;
    this.#inside = Storage && new Storage();
    this.#inOwnContext = this.#inside?.run(true, () => Storage.snapshot()) ?? ((work) => work());
    this.#unwatch = drains ? undefined : setting.store.watch(this);
    this.#turnSoon();
  }

  /** Whether one of its own handlers is asking, which must not wait for it to end. */
  get isCaller(): boolean {
    return this.#inside?.getStore() === true;
  }

  wake(): void {
    this.#machine.wake();
    this.#turnSoon();
  }

  setListening(isListening: boolean): void {
    this.#machine.setListening(isListening);
    this.#turnSoon();
  }

  stop(): void {
    this.#machine.stop();
    this.#turnSoon();
  }

  #turnSoon(): void {
    if (this.#isDue || this.#isOver) return;
    this.#isDue = true;
    soon(() => {
      this.#isDue = false;
      this.#turn();
    });
  }

  #turn(): void {
    if (this.#isOver) return;
    clearTimeout(this.#timer);
    this.#inOwnContext(() => {
      while (this.#step());
    });
  }

  /** Says whether there is more to do at once. */
  #step(): boolean {
    const machine = this.#machine;
    this.#startJobs();
    const { kind, number, log, failure } = machine.step(now());
    if (kind === "run") void this.#run(machine.takeQuery() as InboxQuery);
    else if (kind === "log") this.#log(() => writeLog(this.#setting.logger, log));
    else if (kind === "dead") this.#report(machine.takeDead() as InboxEntry);
    else if (kind === "abandon") this.#abandon(number);
    else if (kind === "stopped") void this.#close(failure);
    else if (!this.#startJobs()) this.#timer = setTimeout(() => this.#turn(), number);
    else return true;
    return kind !== "sleep" && kind !== "stopped";
  }

  async #run(query: InboxQuery): Promise<void> {
    try {
      await ask(this.#channel, query, (reply) => this.#machine.replied(reply, now()));
    } catch (error) {
      this.#machine.queryFailed(describeError(error), now());
    }
    this.#turn();
  }

  /** Says whether it started any. */
  #startJobs(): boolean {
    for (let hasStarted = false; ; hasStarted = true) {
      const id = this.#machine.takeJob(now()) ?? null;
      if (id === null) return hasStarted;
      void this.#work(id);
    }
  }

  async #work(id: number): Promise<void> {
    const [machine, { handlers, database, logger }] = [this.#machine, this.#setting];
    const abandoned = Promise.withResolvers<void>();
    this.#running.set(id, abandoned.resolve);
    let [outcome, facts] = [DONE, undefined as Facts | undefined];
    try {
      const [handler, body] = [handlers[machine.jobHandler()] as InboxHandler, machine.jobBody()];
      const ticket = database && call(() => machine.jobTicket());
      facts = JSON.parse(call(() => machine.jobFacts()));
      const handle = (db?: unknown) => handler(deliveryOf(facts as Facts, body, db));
      if (database === undefined || ticket === undefined) await handle();
      else {
        const handling = handleInTransaction(database, ticket, handle, abandoned.promise);
        outcome = await handling.finally(() => free(ticket));
      }
    } catch (error) {
      outcome = outcomeOfThrow(error);
      if (outcome[0] === "failed" && this.#running.has(id)) {
        const subject = `${facts?.source} inbox entry ${facts?.number}`;
        this.#log(() => logger.error(`${subject}: its handler threw ${describeFailure(error)}`));
      }
      // A handler that throws at once would otherwise start the next from within this call.
      await undefined;
    }
    this.#running.delete(id);
    machine.finish(id, ...outcome, now());
    this.#startJobs();
    this.#turnSoon();
  }

  #abandon(id: number): void {
    this.#running.get(id)?.();
    this.#running.delete(id);
  }

  #report(dead: InboxEntry): void {
    const { onDead, logger } = this.#setting;
    const report: Promise<void> = Promise.try(() => onDead?.(new Entry(dead)))
      .catch((error) => this.#log(() => logger.error(`onDead threw ${describeFailure(error)}`)))
      .then(() => void this.#reports.delete(report));
    this.#reports.add(report);
  }

  /** A logger that throws must not stop the worker, and there is nowhere to say that it has. */
  #log(write: () => void): void {
    try {
      write();
    } catch {}
  }

  async #close(failure: string | null): Promise<void> {
    this.#isOver = true;
    this.#unwatch?.();
    await within(REPORT_SECONDS, Promise.all(this.#reports)).catch(() => {});
    await this.#channel.release();
    if (failure === null) this.#end.resolve(this.#machine.handled());
    else this.#end.reject(new Error(`the inbox's store failed: ${failure}`));
  }
}

function now(): number {
  return performance.now();
}
