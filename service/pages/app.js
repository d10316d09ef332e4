// Shows the view that the address names.

import { signedIn, signOut } from "./api.js";
import { batchView } from "./batch.js";
import { fill, html, notify } from "./dom.js";
import { homeView } from "./home.js";
import { itemView, reviewView } from "./review.js";

const VIEWS = { batch: batchView, review: reviewView, item: itemView };
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const [, name, id] = location.hash.match(/^#\/(batch|review|item)(?:\/([0-9a-f]+))?$/) ?? [];
  // Each view has its own element, so one that answers late cannot draw over the next.
  const view = html("div", { class: `view ${name ?? "home"}` });
  fill(document.querySelector("main"), view);
  try {
    await (VIEWS[name] ?? homeView)(view, id, leaving.signal);
  } catch (problem) {
    fill(view, html("p", { class: "empty error", role: "alert" }, problem.message));
  }
}

addEventListener("unhandledrejection", (event) => notify(event.reason.message, true));
// A file dropped beside the drop zone would replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
document.querySelector("#sign-out").addEventListener("click", signOut);
await signedIn();
addEventListener("hashchange", route);
route();
