import { openInbox } from "./ledger.mjs";

await openInbox().run();
