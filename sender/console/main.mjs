// Signing in, and choosing the page from the address.

import { api, forgetKey, hasKey, keepKey } from "./api.mjs";
import { deadLettersPage } from "./dead-letters.mjs";
import { endpointFormPage, endpointPage, endpointsPage } from "./endpoints.mjs";
import { code, element, form, notify, refresh, report } from "./ui.mjs";

/** @type {Record<string, (id: string) => Promise<(Node | string)[]>>} */
const PAGES = {
  endpoints: endpointPage,
  new: endpointFormPage,
  edit: endpointFormPage,
  "dead-letters": deadLettersPage,
};

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));

function signInPage() {
  // Anything else could not be sent in a header.
  const pattern = "\\s*[!-~]+\\s*";
  const key = element("input", { type: "password", required: true, autocomplete: "off", pattern });
  const signIn = () => {
    keepKey(key.value.trim());
    refresh();
  };
  return [
    element("h1", {}, "Sign in"),
    element(
      "p",
      {},
      "Use a key with the ",
      code("org:manage"),
      " scope, from ",
      code("hookstamp keys create"),
      ".",
    ),
    form({ "API key": key }, "Sign in", signIn),
  ];
}

/** A portal link's token leaves the address at once, so that it is not copied or kept in history. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("portal");
  if (token === null) return;
  keepKey(token);
  history.replaceState(null, "", "#/");
}

async function currentPage() {
  takeToken();
  if (!hasKey()) return signInPage();
  const { tenant, mode, scopes } = await api("GET", "/key");
  if (!scopes.includes("org:manage")) {
    forgetKey();
    throw new Error("The console needs a key with the org:manage scope.");
  }
  find("#identity").textContent = `${tenant ?? "Operator"}, ${mode} mode`;
  const [, name, id] = location.hash.split("/");
  return Object.hasOwn(PAGES, name) ? PAGES[name](id) : endpointsPage();
}

let latestDrawing = 0;

async function draw({ notice = "", tone = "" } = {}) {
  const drawing = ++latestDrawing;
  try {
    const content = await currentPage();
    if (drawing !== latestDrawing) return;
    find("main").replaceChildren(...content);
    notify(notice, tone);
  } catch (error) {
    if (drawing !== latestDrawing) return;
    find("main").replaceChildren();
    report(error);
  }
  find("nav").hidden = !hasKey();
}

find("#sign-out").addEventListener("click", () => {
  forgetKey();
  refresh();
});
window.addEventListener("hashchange", () => draw());
window.addEventListener("refresh", (event) => draw(/** @type {CustomEvent} */ (event).detail));
draw();
