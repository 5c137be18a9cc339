// What the client has beyond the routes.

import { checkOptions, mustBe } from "../values.js";
import { Routes } from "./routes.js";
import type {
  AcceptedEvent,
  CreateEndpointAnswer,
  CreateEndpointOptions,
  Page,
  PublishEventOptions,
} from "./types.js";

export type PublishOptions = Omit<PublishEventOptions, "type" | "data">;

/** Calls the sender at `url` with an API key. */
export class Client extends Routes {
  /** Resolves once the event is on the sender's disk. Retries never make a second one. */
  async publish(type: string, data: unknown, options?: PublishOptions): Promise<AcceptedEvent> {
    checkOptions(options, ["tenant", "id", "idempotencyKey", "correlationId"]);
    return this.publishEvent({ ...options, type, data });
  }

  /**
   * Add an endpoint. Left out, `tenant` makes it the operator's, and `secret` is a new one. A null
   * from a table of customers must do neither, so it is refused.
   */
  override async createEndpoint(options: CreateEndpointOptions): Promise<CreateEndpointAnswer> {
    for (const name of ["tenant", "secret"] as const) {
      if (name in Object(options) && options[name] == null) {
        throw mustBe(name, "a string, or left out on purpose");
      }
    }
    return super.createEndpoint(options);
  }

  /** Every item of a list, as in `client.each((cursor) => client.listEndpoints({ cursor }))`. */
  async *each<Item>(
    list: (cursor: string | undefined) => Promise<Page<Item>>,
  ): AsyncGenerator<Item, void> {
    let cursor: string | undefined;
    do {
      const page = await list(cursor);
      if (cursor !== undefined && page.nextCursor === cursor) {
        throw mustBe("list", "a function that passes its cursor on");
      }
      yield* page.data;
      cursor = page.nextCursor ?? undefined;
    } while (cursor !== undefined);
  }
}
