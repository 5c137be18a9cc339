import { core } from "./backend/index.js";
import { toError } from "./core.js";
import type { EventReader } from "./delivery.js";
import { asBytes, type Bytes, kindOf, unshared } from "./values.js";

/** A body as it was sent: bytes of any kind, or text, which is taken as UTF-8. */
export type Body = string | Bytes;

// It skips a byte order mark.
const decoder = new TextDecoder("utf-8", { fatal: true });
const encoder = new TextEncoder();

/** The caller's own memory, unless another thread could write to it. `checkSize` precedes a copy. */
export function bodyBytes(body: Body, checkSize?: (size: number) => void): Uint8Array {
  if (typeof body === "string") checkSize?.(body.length);
  const bytes = typeof body === "string" ? encode(body) : asBytes(body);
  if (bytes === undefined) throw toError(core.bodyNotRaw(kindOf(body)));
  checkSize?.(bytes.length);
  return unshared(bytes);
}

/** Where there is a `Buffer`, its pool makes short text several times quicker to encode. */
function encode(text: string): Uint8Array {
  return globalThis.Buffer?.from(text) ?? encoder.encode(text);
}

/** @internal Parses a verified body. `original` is what the caller gave: text need not be decoded again. */
export function parseBody(reader: EventReader, bytes: Uint8Array, original: Body): unknown {
  const field = reader.formPayload(bytes);
  const isText = field === undefined && typeof original === "string";
  const text = isText ? signedText(original) : decode(field ?? bytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the body, so only the position is passed on.
    const position = / in JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(String(error));
    const where = position === null ? "" : ` at character ${position[1]}`;
    throw toError(core.invalidPayload(text === "" ? "it is empty" : `a syntax error${where}`));
  }
}

/** What decoding the text's UTF-8 would give. */
function signedText(text: string): string {
  return (text.startsWith("\ufeff") ? text.slice(1) : text).toWellFormed();
}

function decode(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    throw toError(core.invalidPayload("it is not UTF-8"));
  }
}
