import { full, type Receiver, type Ticket, type Verifier } from "./backend/full.js";
import { call } from "./core.js";
import { type Delivery, keyPartsOf } from "./delivery.js";
import { WebhookConfigError } from "./errors.js";
import { checkScopeText, openRoute, type RecordOptions } from "./receiving/route.js";
import {
  type ClaimState,
  type Driver,
  driverFor,
  kindOfStore,
  type Step,
  type StoreOption,
} from "./receiving/stores.js";
import { asBytes, checkOptions, needText, optional } from "./values.js";
import { keyringOf, type Webhook } from "./webhook.js";

export type ReceiptsOptions<Event = unknown> = RecordOptions<Event> &
  (
    | { /** The name of this receiver's records. */ scope: string }
    | { /** Uses the records of an adapter at this path that has no `scope`. */ path: string }
  );

export interface Claim {
  readonly state: ClaimState;
}

/** The adapters' duplicate handling as separate steps. A step rejects if the store fails. */
export class Receipts<Event = unknown> {
  readonly #verifier: Verifier;
  readonly #route: Receiver;
  readonly #driver: Driver;
  readonly #scope: string;
  readonly #key: RecordOptions<Event>["key"];
  /** An event that nothing identifies has no ticket, and nor has a claim that was not granted. */
  readonly #claims = new WeakMap<Claim, Ticket | undefined>();

  constructor(webhook: Webhook, store: StoreOption, options: ReceiptsOptions<Event>) {
    checkOptions(options, ["scope", "path", "key", "lease", "retention"]);
    const keyring = keyringOf(webhook);
    const { scope, path } = (options ?? {}) as { scope?: string; path?: string };
    if (keyring === undefined || store === undefined) {
      throw new WebhookConfigError("Receipts takes a Webhook, a store and options");
    }
    if ((scope === undefined) === (path === undefined)) {
      throw new WebhookConfigError("Receipts needs either scope or path");
    }
    this.#verifier = keyring.verifierIn(full);
    this.#scope = scope ?? full.defaultScope(this.#verifier, needText("path", path));
    checkScopeText(this.#scope);
    this.#key = options.key;
    this.#route = openRoute(keyring, kindOfStore(store), { ...options, scope: this.#scope });
    this.#driver = driverFor(store);
  }

  /** Handle the event only if the state is `new`, and then call `done` or `release`. */
  async claim(delivery: Delivery<Event>): Promise<Claim> {
    const ticket = this.#ticket(await this.#keyOf(delivery));
    const state = ticket === undefined ? "new" : await this.#claim(ticket);
    const claim = Object.freeze({ state });
    this.#claims.set(claim, state === "new" ? ticket : undefined);
    return claim;
  }

  /** Records the event as handled. */
  done(claim: Claim): Promise<void> {
    return this.#finish("done", claim);
  }

  /** Gives the claim up, so that the sender's retry runs. */
  release(claim: Claim): Promise<void> {
    return this.#finish("release", claim);
  }

  /** Lets a deliberate redelivery run again. Takes a delivery, or its id or key. */
  async forget(event: Delivery<Event> | string): Promise<void> {
    const ticket = this.#ticket(typeof event === "string" ? event : await this.#keyOf(event));
    if (ticket !== undefined) await this.#take("forget", ticket);
  }

  async #claim(ticket: Ticket): Promise<ClaimState> {
    const claiming = this.#driver.take("claim", ticket);
    try {
      const state = await this.#driver.inTime(claiming);
      call(() => full.checkClaimState(state));
      return state as ClaimState;
    } catch (error) {
      // The claim may have been granted, or be granted later, and nobody will work on it.
      const release = () => this.#driver.take("release", ticket);
      claiming.then(release, release).catch(() => {});
      throw error;
    }
  }

  #take(step: Step, ticket: Ticket): Promise<string> {
    return this.#driver.inTime(this.#driver.take(step, ticket));
  }

  async #finish(step: "done" | "release", claim: Claim): Promise<void> {
    if (!this.#claims.has(claim)) {
      throw new WebhookConfigError(`${step} takes what this object's claim resolved to`);
    }
    const ticket = this.#claims.get(claim);
    if (ticket !== undefined) await this.#take(step, ticket);
  }

  async #keyOf(delivery: Delivery<Event>): Promise<string | null> {
    const body = asBytes(delivery?.body);
    if (body === undefined) throw new WebhookConfigError("pass what verifyDelivery returned");
    if (this.#key === undefined) {
      // A delivery that was posted from another thread is a plain object.
      const [id, lines] = keyPartsOf(delivery) ?? [optional(needText, "its id", delivery.id), []];
      return full.eventKey(this.#verifier, id, body, lines) ?? null;
    }
    const key = await this.#key(delivery);
    if (typeof key !== "string") throw new WebhookConfigError("key must return a string");
    return key;
  }

  #ticket(key: string | null): Ticket | undefined {
    if (key === null) return undefined;
    return call(() => this.#route.ticket(this.#verifier, this.#scope, key));
  }
}
