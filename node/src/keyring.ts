import { addon, core, isSplit, type SchemeFacts, type Verifier } from "./backend/index.js";
import { type Body, bodyBytes } from "./body.js";
import { call } from "./core.js";
import type { EventReader } from "./delivery.js";
import { HeaderFilter, type RawHeaders } from "./headers.js";

type Settings = ConstructorParameters<typeof core.Verifier>;
type Scheme = SchemeFacts & { filter: HeaderFilter };

const builtIn = new Map<string, Scheme>();

// Some edge runtimes have no finalizers. There a copy lasts as long as the isolate.
const wipers =
  isSplit && typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry((key: Uint8Array) => key.fill(0))
    : undefined;

/** @internal A verifier in the core, with what JavaScript needs to know of it. Never handed to users. */
export class Keyring implements EventReader {
  readonly verifier: Verifier;
  readonly scheme: Scheme;
  readonly maxBodyBytes: number;
  /** Kept only where the receivers are in a second WebAssembly module, which needs its own. */
  readonly #settings: Settings | undefined;
  #twin: Verifier | undefined;

  constructor(...settings: Settings) {
    this.verifier = call(() => new core.Verifier(...settings));
    addon?.countVerifier();
    this.maxBodyBytes = this.verifier.maxBodyBytes();
    const [scheme, secrets, ...options] = settings;
    this.scheme = builtIn.get(scheme) ?? this.#describe(scheme);
    if (isSplit) this.#settings = [scheme, secrets.map((each) => this.#keep(each)), ...options];
  }

  /** The verifier to pass to `full`, from `backend/full.js`. */
  verifierIn(full: Pick<typeof core, "Verifier">): Verifier {
    this.#twin ??= this.#settings ? new full.Verifier(...this.#settings) : this.verifier;
    return this.#twin;
  }

  /** The bytes of a received body. One over the limit is refused before anything copies it. */
  received(body: Body): Uint8Array {
    return bodyBytes(body, this.#checkSize);
  }

  get hasBodyId(): boolean {
    return this.scheme.hasBodyId;
  }

  id(body: Uint8Array, headerId: string | null): string | null {
    return this.verifier.eventId(body, headerId) ?? null;
  }

  eventType(body: Uint8Array): string | null {
    return this.verifier.eventType(body) ?? null;
  }

  topic(body: Uint8Array, lines: RawHeaders): string | null {
    return this.verifier.topic(body, linesNamed(this.scheme.eventHeaders, lines)) ?? null;
  }

  formPayload(body: Uint8Array): Uint8Array | undefined {
    return (this.scheme.hasForm && this.verifier.formPayload(body)) || undefined;
  }

  readonly #checkSize = (size: number): void => {
    if (size > this.maxBodyBytes) call(() => this.verifier.checkBodySize(size));
  };

  #describe(nameOrDescription: string): Scheme {
    const facts = this.verifier.schemeFacts();
    const scheme = { ...facts, filter: new HeaderFilter(facts.wantedHeaders, facts.cutAt) };
    if (nameOrDescription === facts.name) builtIn.set(facts.name, scheme);
    return scheme;
  }

  #keep(secret: string | Uint8Array): string | Uint8Array {
    if (typeof secret === "string") return secret;
    const copy = new Uint8Array(secret);
    wipers?.register(this, copy);
    return copy;
  }
}

/** Leaves out the lines that have none of these lower-case names, since each costs time to pass. */
function linesNamed(names: string[], lines: RawHeaders): RawHeaders {
  const kept: RawHeaders = [];
  for (let index = 0; names.length > 0 && index < lines.length; index += 2) {
    const name = lines[index] as string | Uint8Array;
    if (typeof name !== "string" || names.includes(name.toLowerCase())) {
      kept.push(name, lines[index + 1] as string | Uint8Array);
    }
  }
  return kept;
}
