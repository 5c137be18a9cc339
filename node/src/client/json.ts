// Arguments as JSON.

import { WebhookConfigError } from "../errors.js";
import { asBytes, describeError } from "../values.js";

/** Bytes are JSON already, and stay as they are. */
export function encode(name: string, value: unknown): string {
  if (name === "data" && typeof value === "string" && isJsonContainer(value)) {
    throw new WebhookConfigError(
      "data is JSON already, and would be sent as one string: pass the value, or its bytes",
    );
  }
  try {
    const bytes = asBytes(value);
    if (bytes === undefined) {
      const text = JSON.stringify(value);
      if (text === undefined) throw new TypeError(`it is ${typeof value}`);
      return text;
    }
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    // Otherwise they could add members to the request that they are written into.
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new WebhookConfigError(`${name} is not JSON: ${describeError(error)}`);
  }
}

function isJsonContainer(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}
