// The first page: the drop zone, and the batches.

import { call } from "./api.js";
import { fill, html, row } from "./dom.js";
import { dropZone } from "./upload.js";
import { when } from "./words.js";

const AT_ONCE = 50;
const NUMERIC = [3, 4, 5];

async function startBatch(files) {
  const name = files[0].name.slice(0, 150) + (files.length > 1 ? ` and ${files.length - 1} more` : "");
  return (await call("POST", "v1/batches", { name })).id;
}

function batchRow({ id, name, created_at, created_by, counts }) {
  const cells = [
    html("a", { href: `#/batch/${id}` }, name || "Batch"),
    when(created_at),
    created_by,
    String(Object.values(counts).reduce((sum, count) => sum + count)),
    counts.failed && String(counts.failed),
    counts.waiting
      ? html("a", { class: "badge waiting", href: `#/review/${id}` }, `${counts.waiting} to review`)
      : html("span", { class: "badge accepted" }, "Done"),
  ];
  return row("td", cells, NUMERIC);
}

function accuracyLine({ model, reviewed, wrong, error_bound }) {
  const bound = `${(100 * error_bound).toFixed(1)}%`;
  const words = `Of ${reviewed} accepted checks drawn at random, ${wrong} needed correcting.`;
  return html("p", { class: "faint" }, `${words} The true error rate of ${model} is likely under ${bound}.`);
}

export async function homeView(view) {
  const rows = html("tbody");
  const older = html("button", { onclick: addRows }, "Older batches");
  async function addRows() {
    const { batches } = await call("GET", `v1/batches?offset=${rows.children.length}&limit=${AT_ONCE}`);
    rows.append(...batches.map(batchRow));
    older.hidden = batches.length < AT_ONCE;
  }
  await addRows();
  const { models } = await call("GET", "v1/review/accuracy");
  const head = html("thead", {}, row("th", ["Batch", "Read", "By", "Items", "Unreadable", "Review"], NUMERIC));
  fill(
    view,
    dropZone("Drop checks here, or choose files", startBatch, (id) => (location.hash = `#/batch/${id}`)),
    rows.children.length && html("section", { class: "panel" }, html("table", {}, head, rows)),
    older,
    models.slice(-1).map(accuracyLine),
  );
}
