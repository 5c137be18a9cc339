// Drives the core's state machine for one request. It takes each action, and decides nothing.

import { type Ending, full, type Job, type Log, type Next, type Ticket } from "../backend/full.js";
import { call, free } from "../core.js";
import { type Awaitable, describeError } from "../values.js";
import type { Logger } from "./options.js";
import type { Driver, Step } from "./stores.js";

const GO_ON: Next = { log: null, step: null, answer: null, afterwards: null };

export function writeLog(logger: Logger, log: Log | null): void {
  if (log !== null) logger[log.level as keyof Logger](log.message);
}

/** Only the logger can make a report fail, so there is nowhere to say that one has. */
function unwaited(report: Awaitable<unknown>): void {
  if (report instanceof Promise) report.catch(() => {});
}

/**
 * One authentic request, from its claim to the record of the status that was sent. Each report is
 * settled once the store's steps that it causes have ended, and at once if it causes none.
 */
export class Life {
  readonly job: Job;
  readonly #driver: Driver | undefined;
  readonly #logger: Logger;
  #ticket: Ticket | undefined;
  /** The last report, while it is unsettled. The next waits for it. */
  #unsettled: Promise<Next> | undefined;
  /** The last step, which may outlast its timeout. */
  #lastStep: Promise<unknown> | undefined;

  constructor(job: Job, driver: Driver | undefined, logger: Logger) {
    this.job = job;
    this.#driver = driver;
    this.#logger = logger;
  }

  get ticket(): Ticket | undefined {
    this.#ticket ??= this.job.ticket() ?? undefined;
    return this.#ticket;
  }

  start(scope: string | undefined, key: string | undefined): Awaitable<Next> {
    return this.#report(() => call(() => this.job.start(scope, key)));
  }

  replied(reply: string): Awaitable<Next> {
    return this.#report(() => this.job.replied(reply));
  }

  stepFailed(error: unknown): Awaitable<Next> {
    return this.#report(() => this.job.stepFailed(describeError(error)));
  }

  /** The handler has returned, with a status of its own or with none. */
  returned(status: number | undefined): Awaitable<Next> {
    return this.#report(() => this.job.returned(status));
  }

  /** The transaction has ended. Its handler, if it ran, may have given a status. */
  transacted({ kind, detail }: Ending, status: number | undefined): Awaitable<Next> {
    return this.#report(() => this.job.transacted(kind, detail, status));
  }

  /** This status is final. Hold it back until the report is settled. */
  sending(status: number): Awaitable<Next> {
    return this.#report(() => this.job.sending(status));
  }

  /** This status is leaving, and cannot be held back. */
  sent(status: number): void {
    unwaited(this.sending(status));
  }

  /** Something has tried to send this status after another has left. */
  sentLate(status: number): void {
    if (!full.isSuccess(status)) unwaited(this.failed());
  }

  /** The handler, or anything after it, has failed. */
  failed(): Awaitable<Next> {
    return this.#report(() => this.job.failed());
  }

  /** For an adapter that will make no more reports. */
  close(): void {
    free(this.job);
    const ticket = this.#ticket;
    if (ticket !== undefined) void Promise.allSettled([this.#lastStep]).then(() => free(ticket));
  }

  #report(advance: () => Next | null | undefined): Awaitable<Next> {
    const outcome = this.#unsettled?.then(() => this.#follow(advance())) ?? this.#follow(advance());
    if (!(outcome instanceof Promise)) return outcome;
    const unsettled = outcome.finally(() => {
      if (this.#unsettled === unsettled) this.#unsettled = undefined;
    });
    this.#unsettled = unsettled;
    return unsettled;
  }

  #follow(next: Next | null | undefined): Awaitable<Next> {
    if (!next) return GO_ON;
    writeLog(this.#logger, next.log);
    if (next.afterwards !== null) this.#begin(next.afterwards as Step).catch(() => {});
    if (next.step === null) return next;
    return (this.#driver as Driver).inTime(this.#begin(next.step as Step)).then(
      (reply) => this.#follow(this.job.replied(reply)),
      (error) => this.#follow(this.job.stepFailed(describeError(error))),
    );
  }

  /** The core asks for steps only where there is a store and a ticket. */
  #begin(step: Step): Promise<string> {
    const ticket = this.ticket as Ticket;
    const take = () => (this.#driver as Driver).take(step, ticket);
    const taking = this.#lastStep?.then(take, take) ?? take();
    this.#lastStep = taking;
    return taking;
  }
}
