// The list of endpoints, one endpoint, and the form that adds or edits one.

import { api, endpointPath } from "./api.mjs";
import { attemptsTable } from "./attempts.mjs";
import {
  badge,
  button,
  code,
  element,
  facts,
  form,
  pagedTable,
  refresh,
  row,
  tableRow,
  wrapping,
} from "./ui.mjs";

const SCHEMES = ["bona-fide", "standard", "endorsed-sign"];

/**
 * Secrets that have just been issued, by endpoint, until their page has shown them.
 * @type {Map<string, string>}
 */
const unseenSecrets = new Map();

const go = (/** @type {string} */ path) => location.assign(`#${path}`);
const eventTypes = (/** @type {any} */ endpoint) => endpoint.events.join(", ") || "All";

/** @param {number | null} rate */
function health(rate) {
  if (rate === null) return badge("faint", "no attempts");
  const tone = rate >= 0.99 ? "good" : rate >= 0.5 ? "warn" : "bad";
  // Rounded down, so that 100% means no failure at all.
  return badge(tone, `${Math.floor(rate * 1000) / 10}%`);
}

/** @param {any} endpoint */
function state(endpoint) {
  if (endpoint.enabled) return badge("good", "enabled");
  return badge("warn", endpoint.pausedReason === "gone" ? "paused by a 410" : "paused");
}

export async function endpointsPage() {
  const toRow = (/** @type {any} */ endpoint) =>
    tableRow(
      wrapping(
        element("a", { href: `#/endpoints/${endpoint.id}` }, endpoint.url),
        element("div", { className: "faint" }, endpoint.description),
      ),
      wrapping(eventTypes(endpoint)),
      endpoint.scheme,
      state(endpoint),
      health(endpoint.health),
    );
  const headings = ["Endpoint", "Events", "Scheme", "State", "Success, 24 h"];
  return [
    row(
      element("h1", {}, "Endpoints"),
      button("Refresh", refresh),
      button("Add endpoint", () => go("/new")),
    ),
    await pagedTable("/webhook-endpoints", headings, toRow, "No endpoints yet."),
  ];
}

/** @param {string} id */
export async function endpointPage(id) {
  const path = endpointPath(id);
  const [endpoint, attempts] = await Promise.all([api("GET", path), attemptsTable(id)]);
  const summary = facts({
    State: state(endpoint),
    "Success, 24 h": health(endpoint.health),
    Scheme: endpoint.scheme,
    Events: eventTypes(endpoint),
    Description: endpoint.description || "None",
    Id: code(id),
  });
  const replayAll = button("Replay dead letters", async () => {
    const { replayed } = await api("POST", `${path}/dead-letters/replay`);
    refresh(`Dead letters queued again: ${replayed}.`);
  });
  return [
    row(element("h1", {}, endpoint.url), ...actions(endpoint)),
    newSecret(id),
    element("div", { className: "card" }, summary),
    row(element("h2", {}, "Attempts"), replayAll, button("Refresh", refresh)),
    attempts,
  ];
}

/** @param {string} id */
function newSecret(id) {
  const secret = unseenSecrets.get(id);
  if (!unseenSecrets.delete(id)) return "";
  const shown = facts({
    "Signing secret: copy it now, as it is not shown again": code(secret ?? ""),
  });
  return element("div", { className: "card warn" }, shown);
}

/** @param {any} endpoint */
function actions({ id, enabled }) {
  const path = endpointPath(id);
  return [
    button("Send test event", async () => {
      const event = await api("POST", `${path}/test`);
      refresh(`Queued ${event.id}.`);
    }),
    button("Edit", () => go(`/edit/${id}`)),
    button(enabled ? "Pause" : "Resume", async () => {
      await api("PATCH", path, { enabled: !enabled });
      refresh();
    }),
    button("Rotate secret", async () => {
      if (!confirm("Issue a new secret? The present one signs for 24 more hours.")) return;
      unseenSecrets.set(id, (await api("POST", `${path}/secret/rotate`)).secret);
      refresh();
    }),
    button("Delete", async () => {
      if (!confirm("Delete this endpoint, with its waiting deliveries and dead letters?")) return;
      await api("DELETE", path);
      go("/");
    }),
  ];
}

/** @param {string} [id] The endpoint to edit; without it, one is added. */
export async function endpointFormPage(id) {
  const blank = { url: "", description: "", events: [], scheme: SCHEMES[0] };
  const endpoint = id ? await api("GET", endpointPath(id)) : blank;
  const url = element("input", { type: "url", required: true, value: endpoint.url });
  const description = element("input", { value: endpoint.description });
  const events = element("input", { value: endpoint.events.join(", ") });
  const options = SCHEMES.map((name) => new Option(name, name, false, name === endpoint.scheme));
  const scheme = element("select", {}, ...options);
  scheme.disabled = Boolean(id);

  const save = async () => {
    const fields = {
      url: url.value,
      description: description.value,
      events: events.value.split(/[\s,、，]+/).filter(Boolean),
      scheme: id ? undefined : scheme.value,
    };
    const saved = await (id
      ? api("PATCH", endpointPath(id), fields)
      : api("POST", "/webhook-endpoints", fields));
    if (saved.secret) unseenSecrets.set(saved.id, saved.secret);
    go(`/endpoints/${saved.id}`);
  };
  const fields = {
    URL: url,
    Description: description,
    "Event types, separated by commas; empty means all": events,
    Scheme: scheme,
  };
  const cancel = button("Cancel", () => go(id ? `/endpoints/${id}` : "/"));
  return [
    element("h1", {}, id ? "Edit endpoint" : "Add endpoint"),
    form(fields, "Save", save, cancel),
  ];
}
