// How an adapter reaches an inbox. It stands apart, so that a bundle with no inbox carries none.

import type { Keyring } from "../keyring.js";
import type { Arrival } from "./saving.js";

/** Resolves once the events are on disk. It throws at once for a mistake in the set-up. */
export type Save = (arrival: Arrival) => Promise<void>;

/** With no keyring, each tenant has its own. */
export type OpenRoute = (
  keyring: Keyring | undefined,
  settings: { source?: unknown; scope?: unknown; trustHeaders?: boolean | undefined },
) => Save;

export const inboxRoutes: WeakMap<object, OpenRoute> = new WeakMap();
