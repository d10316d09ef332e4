// Shows the view that the address names.

import { batchView } from "./batch.js";
import { itemView, reviewView } from "./desk.js";
import { fill, find, html, instead, notify } from "./dom.js";
import { Problem } from "./http.js";
import { homeView, searchView } from "./lists.js";
import * as outbox from "./outbox.js";
import { keep, kept } from "./place.js";
import { loadSchema } from "./schema.js";
import { signedIn, signOut } from "./session.js";
import { setupView } from "./setup.js";
import { isUploading } from "./upload.js";
import { placeOf } from "./words.js";

/** @type {Record<string, View>} */
const VIEWS = {
  home: homeView,
  batch: batchView,
  review: reviewView,
  item: itemView,
  search: searchView,
  setup: setupView,
};
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  notify("");
  const [, name = "home", id = "", detail] =
    location.hash.match(/^#\/(batch|item)\/([0-9a-f]+)(?:\/(\w+))?$/) ??
    location.hash.match(/^#\/(review|search|setup)(?:\/([\w%.!~*'()-]*))?$/) ??
    [];
  // Each view has its own element, so one that answers late cannot draw over the next.
  const view = html("div", { class: `view ${name}` });
  fill(find("main", HTMLElement), view);
  try {
    await loadSchema();
    await VIEWS[name](view, id, leaving.signal, detail);
    if (view.isConnected && kept().scroll) scrollTo(0, kept().scroll ?? 0);
  } catch (problem) {
    fill(
      view,
      html(
        "section",
        { class: "empty" },
        html("h1", { role: "alert" }, Problem.from(problem).message),
        html("a", { href: "#/" }, "See the batches"),
      ),
    );
  }
}

function drawUnsaved() {
  /** @param {outbox.Refusal} refusal */
  const refusal = ({ item, problem }) =>
    html(
      "p",
      {},
      "Not saved: ",
      html("a", { href: `#/item/${item.id}` }, placeOf(item.record.source)),
      `. ${problem.message}`,
    );
  const stalled =
    outbox.isStalled() &&
    html(
      "p",
      {},
      "Your last work is not saved yet, as the server does not answer. Keep this page open: it goes on trying.",
    );
  fill(find("#unsaved", HTMLElement), stalled, [...outbox.refused.values()].map(refusal));
}

function search() {
  location.hash = `#/search/${encodeURIComponent(find("#search input", HTMLInputElement).value.trim())}`;
}

outbox.changes.addEventListener("change", drawUnsaved);
addEventListener(
  "beforeunload",
  (event) => (outbox.unsent().length || outbox.refused.size || isUploading()) && event.preventDefault(),
);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(Problem.from(event.reason).message);
});
addEventListener("click", () => keep({ scroll: scrollY }), { capture: true });
// A file dropped beside the drop zone would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
find("#sign-out", HTMLElement).addEventListener("click", () => outbox.flushed().then(signOut));
find("#search", HTMLFormElement).addEventListener("submit", instead(search));
await signedIn().then(outbox.resume, (problem) => notify(problem.message));
addEventListener("hashchange", route);
route();
