import { core } from "./backend/index.js";
import { WebhookConfigError } from "./errors.js";
import { kindOf } from "./values.js";

/** Far past the core's limit on a description, so a cut changes no verdict and spares a copy. */
const LONGEST_SENT = 64 * 1024;

/** A scheme as data, in the form that `describeScheme` returns. */
export type SchemeDescription = Record<string, unknown>;

/** The names of the built-in schemes. */
export function schemes(): string[] {
  return core.schemeNames();
}

/** @internal A name, or a description as JSON. */
export function schemeText(scheme: string | SchemeDescription | undefined): string {
  if (typeof scheme === "string") return scheme.slice(0, LONGEST_SENT);
  if (scheme === undefined || scheme === null) return "standard";
  const problem = "scheme must be a name, or a description made of plain JSON values";
  if (kindOf(scheme) !== "Object") throw new WebhookConfigError(problem);
  try {
    return JSON.stringify(scheme);
  } catch {
    throw new WebhookConfigError(problem);
  }
}
