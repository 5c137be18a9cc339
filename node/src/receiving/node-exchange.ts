// What Express and Fastify share: a handler that may answer through Node's own response.

import type { ServerResponse } from "node:http";
import { type Answer, full } from "../backend/full.js";
import { type Awaitable, isThenable, kindOf } from "../values.js";
import { awaitCallback, countActiveWork, takesResponse } from "./callbacks.js";
import type { Exchange, Terms } from "./framework.js";
import { Gate, ignoreLateHeaders } from "./gate.js";

export abstract class NodeExchange implements Exchange<void> {
  protected readonly response: ServerResponse;
  protected readonly terms: Terms;
  /** There is none where nothing depends on what is sent. */
  protected readonly gate: Gate | undefined;
  /** Whether an answer that is made now is the handler's. */
  protected isHandlers = true;
  #onAnswer: (() => void) | undefined;
  #status: number | undefined;

  constructor(response: ServerResponse, terms: Terms) {
    this.response = response;
    this.terms = terms;
    const mayCallBack = takesResponse(terms.handler);
    if (mayCallBack) ignoreLateHeaders(response);
    if (mayCallBack || terms.wantsFinalStatus || terms.isTransaction) {
      this.gate = new Gate(response, terms.life, terms.isTransaction);
      this.gate.onEnd = (isLate) => this.noteAnswer(isLate);
    }
  }

  /** Sends an answer of the core's. */
  protected abstract send(answer: Answer): void;

  /** Sends the status that the handler chose, with no body. */
  protected abstract end(status: number): void;

  /** The status of an answer that the handler has begun. */
  protected get answeredStatus(): number | undefined {
    return this.gate?.status ?? (this.response.headersSent ? this.response.statusCode : undefined);
  }

  protected get hasAnswered(): boolean {
    return this.gate?.hasEnded || this.response.writableEnded;
  }

  /** After the response has ended, only a handler's callback is left to answer. */
  protected noteAnswer(isLate: boolean): void {
    if (this.isHandlers || isLate) this.#onAnswer?.();
  }

  protected isPending(result: unknown): boolean {
    return isThenable(result);
  }

  handle(run: () => unknown, canWait: boolean): Awaitable<number | undefined> {
    const { handler, logger } = this.terms;
    const mayCallBack = canWait && takesResponse(handler) && kindOf(handler) !== "AsyncFunction";
    const workBefore = mayCallBack ? countActiveWork() : 0;
    const result = run();
    const conclude = (value?: unknown) => this.#conclude(value);
    if (this.isPending(result)) return Promise.resolve(result).then(conclude);
    const status = conclude(result);
    const isSettled = this.hasAnswered || kindOf(result) === "Response";
    if (!mayCallBack || isSettled || !full.isSuccess(status ?? 200)) return status;

    const answered = Promise.withResolvers<void>();
    this.#onAnswer = answered.resolve;
    const hasStartedWork = countActiveWork() > workBefore;
    return awaitCallback(handler, hasStartedWork, answered.promise, logger).then(conclude);
  }

  finish(answer: Answer | null): void {
    this.isHandlers = false;
    if (answer !== null) {
      this.abandon();
      this.send(answer);
      return;
    }
    const { gate, response } = this;
    // Something answered before there was a gate to see it.
    if (gate?.status === undefined && response.headersSent)
      this.terms.life.sent(response.statusCode);
    if (!this.hasAnswered) this.end(this.#status ?? response.statusCode);
    gate?.unlock();
  }

  abandon(): void {
    this.isHandlers = false;
    if (this.gate === undefined) return;
    this.gate.discard();
    this.gate.isHandlers = false;
    this.gate.unlock();
  }

  /** The error goes to the framework, and the gate sees what that answers. */
  fail(error: unknown): never {
    throw error;
  }

  /** Other return values mean nothing, since `(delivery) => queue.add(delivery)` returns anything. */
  #conclude(result: unknown): number | undefined {
    const { statusCode } = this.response;
    const returned = kindOf(result) === "Response" ? (result as Response).status : undefined;
    this.#status = this.answeredStatus ?? returned ?? (statusCode === 200 ? undefined : statusCode);
    return this.#status;
  }
}
