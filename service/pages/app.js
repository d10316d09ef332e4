// Shows the view that the address names.

import { batchView } from "./batch.js";
import { itemView, reviewView } from "./desk.js";
import { fill, html, notify } from "./dom.js";
import { homeView, searchView } from "./lists.js";
import * as outbox from "./outbox.js";
import { signedIn, signOut } from "./session.js";
import { offerFunds, setupView } from "./setup.js";
import { isUploading } from "./upload.js";
import { placeOf } from "./words.js";

const VIEWS = { batch: batchView, review: reviewView, item: itemView, search: searchView, setup: setupView };
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  notify("");
  const [, name, id, field] =
    location.hash.match(/^#\/(batch|item)\/([0-9a-f]+)(?:\/(\w+))?$/) ??
    location.hash.match(/^#\/(review|search|setup)(?:\/([\w%.!~*'()-]*))?$/) ??
    [];
  // Each view has its own element, so one that answers late cannot draw over the next.
  const view = html("div", { class: `view ${name ?? "home"}` });
  fill(document.querySelector("main"), view);
  try {
    await (VIEWS[name] ?? homeView)(view, id, leaving.signal, field);
  } catch (problem) {
    fill(
      view,
      html(
        "section",
        { class: "empty" },
        html("h1", { role: "alert" }, problem.message),
        html("a", { href: "#/" }, "See the batches"),
      ),
    );
  }
}

function drawUnsaved() {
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
  fill(document.querySelector("#unsaved"), stalled, [...outbox.refused.values()].map(refusal));
}

outbox.changes.addEventListener("change", drawUnsaved);
addEventListener(
  "beforeunload",
  (event) => (outbox.unsent().length || outbox.refused.size || isUploading()) && event.preventDefault(),
);
addEventListener("unhandledrejection", (event) => (event.preventDefault(), notify(event.reason.message)));
// A file dropped beside the drop zone would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
document.querySelector("#sign-out").addEventListener("click", () => outbox.flushed().then(signOut));
document.querySelector("#search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = `#/search/${encodeURIComponent(event.target.q.value.trim())}`;
});
await signedIn().catch((problem) => notify(problem.message));
addEventListener("hashchange", route);
route();
offerFunds();
