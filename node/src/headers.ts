import type { Header } from "./backend/index.js";
import { WebhookConfigError } from "./errors.js";
import { asBytes, type Bytes, kindOf, latin1Bytes, mustBe } from "./values.js";

export interface WebhookUnbrandedRequiredHeaders {
  "webhook-id": string;
  "webhook-timestamp": string;
  "webhook-signature": string;
}

type HeaderLine = string | number | Bytes;
export type HeaderValue = HeaderLine | readonly HeaderLine[] | null | undefined;

interface FetchHeaders {
  get(name: string): string | null;
  forEach(visit: (value: string, name: string) => void): void;
}

/** An object, Fetch `Headers`, a `Map`, pairs, or Node's flat `rawHeaders`; in any letter case. */
export type HeaderSource =
  | WebhookUnbrandedRequiredHeaders
  | Readonly<Record<string, HeaderValue>>
  | FetchHeaders
  | Iterable<readonly HeaderValue[]>
  | readonly string[];

/** A request's headers by lower-case name. `get` takes a name in any letter case. */
export type RequestHeaders = Readonly<Record<string, string | undefined>> & {
  get(name: string): string | null;
};

/** A framework's headers, in the one form that every adapter and the inbox give. */
export function headerRecord(headers: HeaderSource): RequestHeaders {
  const pairs =
    Symbol.iterator in headers ? (headers as Iterable<string[]>) : Object.entries(headers);
  const values = new Map(Array.from(pairs, ([name, value]) => [name, [value].flat().join(", ")]));
  const get = (name: string) => values.get(name.toLowerCase()) ?? null;
  return Object.defineProperty(Object.fromEntries(values), "get", {
    value: get,
    enumerable: false,
  });
}

export function toRecord(headers: Header[]): Record<string, string> {
  return Object.fromEntries(headers.map(({ name, value }) => [name, value]));
}

/** Names and values in turn, as in Node's `rawHeaders`. */
export type RawHeaders = (string | Uint8Array)[];

/** Picks out the headers that the core says can matter. Leaving the rest makes a call cheaper. */
export class HeaderFilter {
  readonly #wanted: ReadonlySet<string>;
  /** For each length of name, a bit for each last letter: it rules most out without a look-up. */
  readonly #endings: Int32Array;
  readonly #cutAt: number;

  constructor(wanted: readonly string[], cutAt: number) {
    this.#wanted = new Set(wanted);
    this.#endings = new Int32Array(1 + Math.max(...wanted.map((name) => name.length)));
    for (const name of wanted) this.#endings[name.length] = this.#endingsLike(name) | ending(name);
    this.#cutAt = cutAt;
  }

  /** The lines that can change a verdict. `isFromWire` says that a character stands for a byte. */
  wanted(headers: HeaderSource, isFromWire = false): RawHeaders {
    return this.#lines(headers, false, isFromWire);
  }

  /** Every line, passing over any value that could not be a header's. */
  all(headers: HeaderSource, isFromWire = false): RawHeaders {
    return this.#lines(headers, true, isFromWire);
  }

  #lines(headers: HeaderSource, takesAll: boolean, isFromWire: boolean): RawHeaders {
    if (typeof headers !== "object" || headers === null) throw notHeaders(headers);
    const lines: RawHeaders = [];
    if (Symbol.iterator in headers) {
      const undoesWire = isFromWire || isFetch(headers);
      forEachPair(headers, (name, value) => {
        if (takesAll || typeof name !== "string" || this.#wants(name)) {
          this.#append(lines, name, value, takesAll, undoesWire);
        }
      });
      return lines;
    }
    const properties = headers as Record<string, unknown>;
    // Next.js hands out its headers in a promise, which would pass for an object with none.
    if (typeof properties.then === "function") throw notHeaders(headers);
    for (const name in properties) {
      if (!takesAll && !this.#wants(name)) continue;
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 makes this form free inside for-in.
      if (Object.prototype.hasOwnProperty.call(properties, name)) {
        this.#append(lines, name, properties[name], takesAll, isFromWire);
      }
    }
    return lines;
  }

  #wants(name: string): boolean {
    if ((this.#endingsLike(name) & ending(name)) === 0) return false;
    return this.#wanted.has(name) || this.#wanted.has(name.toLowerCase());
  }

  #endingsLike(name: string): number {
    return this.#endings[name.length] ?? 0;
  }

  #append(
    lines: RawHeaders,
    name: string | Uint8Array,
    value: unknown,
    isLenient: boolean,
    isFromWire: boolean,
  ): void {
    if (typeof value === "string") {
      const text = value.length > this.#cutAt ? value.slice(0, this.#cutAt) : value;
      lines.push(name, isFromWire ? wireValue(text) : text);
    } else if (typeof value === "number") {
      lines.push(name, String(value));
    } else if (Array.isArray(value) && !value.some(Array.isArray)) {
      for (const line of value) this.#append(lines, name, line, isLenient, isFromWire);
    } else if (value !== undefined && value !== null) {
      const bytes = asBytes(value);
      if (bytes !== undefined) lines.push(name, bytes.subarray(0, this.#cutAt));
      else if (!isLenient) throw mustBe("a header's value", "a string or bytes");
    }
  }
}

/** One of 32 bits, the same in either letter case. */
function ending(name: string): number {
  return 1 << name.charCodeAt(name.length - 1);
}

function forEachPair(
  headers: Iterable<unknown>,
  visit: (name: string | Uint8Array, value: unknown) => void,
): void {
  if (Array.isArray(headers) && typeof headers[0] === "string") {
    if (headers.length % 2 !== 0) throw notHeaders(headers);
    for (let index = 0; index < headers.length; index += 2) {
      visit(headerName(headers[index]), headers[index + 1]);
    }
    return;
  }
  for (const pair of headers) {
    if (!Array.isArray(pair) || pair.length !== 2) throw notHeaders(headers);
    visit(headerName(pair[0]), pair[1]);
  }
}

function headerName(name: unknown): string | Uint8Array {
  const usable = typeof name === "string" ? name : asBytes(name);
  if (usable === undefined) throw mustBe("a header's name", "a string or bytes");
  return usable;
}

/** Node and Fetch give each byte of a header as one character. This undoes that. */
function wireValue(value: string): string | Uint8Array {
  return (/[\x80-\xff]/.test(value) && latin1Bytes(value)) || value;
}

function isFetch(headers: object): boolean {
  return (headers as Record<symbol, unknown>)[Symbol.toStringTag] === "Headers";
}

function notHeaders(value: unknown): WebhookConfigError {
  return new WebhookConfigError(
    "headers must be an object, Fetch Headers, a Map or a list of name and value pairs, " +
      `and this ${kindOf(value)} is none of them`,
  );
}
