// Recognises callers' values without `instanceof`, which fails across realms such as Jest's.

import { WebhookConfigError } from "./errors.js";

export type Bytes = ArrayBufferView | ArrayBuffer | SharedArrayBuffer;

/** A `Date`, or Unix seconds. */
export type Time = Date | number;

export type Awaitable<Value> = Value | Promise<Value>;

export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** The key under which Node, Bun and Deno look for an object's own way of being logged. */
export const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/** The built-in kind of a value, such as `Object`, `Promise` or `Null`. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** What went wrong, in a few words, whatever was thrown. */
export function describeError(error: unknown): string {
  const { message, code } = Object(error);
  return String(message || code || error);
}

/** A handler's error, with its stack if it has one. */
export function describeFailure(error: unknown): string {
  const { stack } = Object(error);
  return typeof stack === "string" ? stack : describeError(error);
}

/** Reads the kind of any realm's typed array, faster than its property does. */
const typedArrayKind = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)?.get as (this: unknown) => string | undefined;

/** A view of the same memory if the value is bytes of any kind. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) {
    const isUint8 = typedArrayKind.call(value) === "Uint8Array";
    if (isUint8 && (value as Uint8Array).length > 0) return value as Uint8Array;
    // A buffer that was transferred away or has shrunk can be neither viewed nor copied.
    const { detached, resizable } = value.buffer as ArrayBuffer;
    if (detached || (isUint8 && resizable)) return NO_BYTES;
    if (isUint8) return value as Uint8Array;
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  const kind = kindOf(value);
  if (kind !== "ArrayBuffer" && kind !== "SharedArrayBuffer") return undefined;
  const buffer = value as ArrayBuffer;
  return buffer.byteLength === 0 ? NO_BYTES : new Uint8Array(buffer);
}

/** A copy if the bytes are in shared memory, where they could change after they are checked. */
export function unshared(bytes: Uint8Array): Uint8Array {
  const { buffer } = bytes;
  return buffer instanceof ArrayBuffer || kindOf(buffer) === "ArrayBuffer"
    ? bytes
    : new Uint8Array(bytes);
}

/** The start of text or bytes that are too long, so that refusing them takes no whole copy. */
export function cutTo<Value>(length: number, value: Value): Value | string | Uint8Array {
  if (typeof value === "string") return value.length > length ? value.slice(0, length) : value;
  return asBytes(value)?.subarray(0, length) ?? value;
}

/** One byte for each character, unless a character is too large for that. */
export function latin1Bytes(text: string): Uint8Array | undefined {
  if (/[\u0100-\uffff]/.test(text)) return undefined;
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

// The generated bindings trust the types of their arguments, so callers' values pass through these.

export function needText(name: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw mustBe(name, "a string");
}

export function needNumber(name: string, value: unknown): number {
  if (typeof value === "number") return value;
  throw mustBe(name, "a number");
}

export function needBoolean(name: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw mustBe(name, "true or false");
}

export function needBytes(name: string, value: unknown): Uint8Array {
  const bytes = asBytes(value);
  if (bytes !== undefined) return unshared(bytes);
  throw mustBe(name, "bytes");
}

export function optional<Value>(
  need: (name: string, value: unknown) => Value,
  name: string,
  value: unknown,
): Value | undefined {
  return value === undefined || value === null ? undefined : need(name, value);
}

export function toSeconds(name: string, time: Time): number {
  if (typeof time === "number") return time;
  if (typeof time?.getTime === "function") return time.getTime() / 1000;
  throw mustBe(name, "a Date or Unix seconds");
}

export function secondsOrNow(name: string, time: Time | undefined): number {
  return toSeconds(name, time ?? Date.now() / 1000);
}

export function mustBe(name: string, expected: string): WebhookConfigError {
  return new WebhookConfigError(`${name} must be ${expected}`);
}

/** Refuses a misspelt option, which would otherwise leave a default silently in force. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (options === undefined || options === null) return;
  if (typeof options !== "object" || Array.isArray(options)) {
    throw new WebhookConfigError(`options must be an object with any of: ${known.join(", ")}`);
  }
  for (const name of Object.keys(options)) {
    if (known.includes(name)) continue;
    throw new WebhookConfigError(
      `there is no option ${JSON.stringify(name)}; the options are: ${known.join(", ")}`,
    );
  }
}
