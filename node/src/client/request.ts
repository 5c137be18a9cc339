// A route's arguments, as a request.

import { checkOptions, kindOf, mustBe } from "../values.js";
import { encode } from "./json.js";

const HEADERS = {
  tenant: "Hookstamp-Tenant",
  idempotencyKey: "Idempotency-Key",
  correlationId: "X-Correlation-Id",
};

/** A route, and the names of the options that go into each part of its request. */
export interface Call {
  method: string;
  path: string;
  ids?: Record<string, string>;
  query?: string[];
  body?: string[];
  header?: (keyof typeof HEADERS)[];
  options?: object | undefined;
}

/** Every one is safe to repeat: a POST always has an idempotency key. */
export interface Request {
  method: string;
  target: string;
  headers: Record<string, string>;
  body: string | null;
  idempotencyKey: string | undefined;
}

export function toRequest(call: Call): Request {
  const { method, path, ids, query = [], body = [], header = [] } = call;
  checkOptions(call.options, [...body, ...query, ...header]);
  const options: Record<string, unknown> = { ...call.options };
  if (method === "POST") options.idempotencyKey ??= crypto.randomUUID();
  const isSet = (name: string) => options[name] !== undefined && options[name] !== null;

  const search = new URLSearchParams(
    query.filter(isSet).map((name): [string, string] => [name, parameter(options[name])]),
  );
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => segment(name, ids?.[name]));
  const headers = Object.fromEntries(
    header.filter(isSet).map((name) => [HEADERS[name], headerValue(name, options[name])]),
  );
  const members = body
    .filter((name) => options[name] !== undefined)
    .map((name) => `"${name}":${encode(name, options[name])}`);
  const hasBody = method === "POST" || method === "PATCH";
  return {
    method,
    target: search.size > 0 ? `${filled}?${search}` : filled,
    headers: hasBody ? { ...headers, "Content-Type": "application/json" } : headers,
    body: hasBody ? `{${members.join(",")}}` : null,
    idempotencyKey: options.idempotencyKey as string | undefined,
  };
}

function parameter(value: unknown): string {
  return String(kindOf(value) === "Date" ? (value as Date).toJSON() : value);
}

function segment(name: string, value: unknown): string {
  // These three would make the path another route's.
  if (typeof value !== "string" || ["", ".", ".."].includes(value)) {
    throw mustBe(name, "a string, and neither empty nor only dots");
  }
  return encodeURIComponent(value);
}

/** `fetch` takes a character for each byte. A space at either end would be lost on the way. */
function headerValue(name: string, value: unknown): string {
  if (typeof value !== "string" || !value || value !== value.trim() || /\p{Cc}/u.test(value)) {
    throw mustBe(name, "a string, with no control characters and no space at either end");
  }
  return Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join("");
}
