// Where an inbox keeps its entries.

import type { InboxQuery, InboxReply } from "../backend/full.js";
import { free } from "../core.js";
import { WebhookConfigError } from "../errors.js";
import { withAddon } from "../receiving/stores.js";

export interface InboxStore {
  /** A connection of its own, which is made when it is first needed. */
  channel(): Channel;
  /** Reports the saves of every process, until the function that it gives is called. */
  watch(watcher: Watcher): () => void;
}

export interface Channel {
  run(query: InboxQuery): Promise<InboxReply>;
  /** Closes the connection once it is idle. The next query opens another. */
  release(): Promise<void>;
}

export interface Watcher {
  wake(): void;
  /** Whether every save will be reported. */
  setListening(isListening: boolean): void;
}

export function fileStore(path: string): InboxStore {
  if (path.includes("://")) {
    // It is not quoted, since it may hold a password.
    throw new WebhookConfigError(
      "an inbox takes the path of a SQLite file or a PostgreSQL client, not a URL: pass a pg Pool",
    );
  }
  const remedy = "keep the inbox in PostgreSQL";
  const file = withAddon("an inbox in SQLite", remedy, ({ InboxFile }) => new InboxFile(path));
  // Where there is an addon it is the backend, so these classes are its own.
  const run = (query: InboxQuery) => file.run(query) as Promise<InboxReply>;
  const channel: Channel = { run, release: async () => {} };
  return {
    channel: () => channel,
    watch(watcher) {
      const watch = file.watch(() => watcher.wake());
      watcher.setListening(true);
      return () => watch.close();
    },
  };
}

/** Runs a query, and reads its reply. */
export async function ask<Result>(
  channel: Channel,
  query: InboxQuery,
  read: (reply: InboxReply) => Result,
): Promise<Result> {
  const reply = await channel.run(query).finally(() => free(query));
  try {
    return read(reply);
  } finally {
    free(reply);
  }
}
