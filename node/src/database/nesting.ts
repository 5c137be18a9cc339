// Keeps a handler's own BEGIN, COMMIT and ROLLBACK inside the event's transaction.

const CONTROL =
  /^\s*(?:(begin|start)|(commit|end)|rollback|abort)(?:\s+(?:deferred|immediate|exclusive))?(?:\s+(?:work|transaction))?[\s;]*$/i;

export class Nesting {
  readonly #restart: string;
  readonly #open: string[] = [];
  #count = 0;

  /** `restart` rolls back and begins again, so that what the handler writes next is not kept. */
  constructor(restart: string) {
    this.#restart = restart;
  }

  /** The SQL to run in place of this, if it would begin or end a transaction. */
  replace(text: unknown): string | undefined {
    const match = typeof text === "string" ? CONTROL.exec(text) : null;
    if (match === null) return undefined;
    const [, begins, commits] = match;
    if (begins) {
      this.#open.push(`hookstamp_${++this.#count}`);
      return `SAVEPOINT ${this.#open.at(-1)}`;
    }
    const savepoint = this.#open.pop();
    if (savepoint === undefined) return commits ? "SELECT 1" : this.#restart;
    return `${commits ? "RELEASE" : "ROLLBACK TO"} SAVEPOINT ${savepoint}`;
  }
}
