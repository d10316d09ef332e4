// The first page, with the drop zone and the batches, and the results of a search.

import { fill, html, table } from "./dom.js";
import { flushed } from "./outbox.js";
import { keep, kept } from "./place.js";
import { keepFresh } from "./refreshing.js";
import { itemTable, PAGE, pager } from "./rows.js";
import { call } from "./session.js";
import { dropZone, isUploading } from "./upload.js";
import { badge, counted, grouped, when } from "./words.js";

const BATCH_COLUMNS = {
  Batch: "title",
  Date: "when",
  Payer: "payer",
  Checks: "number count",
  Total: "number amount",
  Status: "state",
};
/** @type {Record<string, [kind: string, words: string]>} */
const BALANCES = {
  off: ["failed", "Off the slip"],
  mixed: ["failed", "Mixed currencies"],
  balanced: ["accepted", "Balanced"],
};

/** @param {File[]} files */
async function startBatch(files) {
  const name = files[0].name.slice(0, 150) + (files.length > 1 ? ` and ${files.length - 1} more` : "");
  /** @type {Api.Batch} */
  const { id } = await call("POST", "v1/batches", { name });
  location.hash = `#/batch/${id}`;
  return id;
}

/** @param {Api.Batch} batch */
function statusOf({ id, counts, balance, being_read, awaited, closed_at }) {
  /** @type {Child[]} */
  const badges = [
    closed_at && badge("rejected", "Closed"),
    (being_read || isUploading(id)) && badge("confirmed", "Reading"),
    counts.waiting &&
      html(
        "a",
        { class: "badge waiting", href: `#/${closed_at ? "batch" : "review"}/${id}` },
        `${counts.waiting} to review`,
      ),
    awaited && !isUploading(id) && badge("failed", `${counted(awaited, "file")} to come`),
    counts.failed && badge("failed", `${counts.failed} unreadable`),
    BALANCES[balance] && badge(...BALANCES[balance]),
  ];
  if (badges.some(Boolean)) return badges;
  return Object.values(counts).some(Boolean) ? badge("accepted", "Done") : badge("rejected", "Empty");
}

/** @param {Api.Batch} batch */
function batchRow(batch) {
  const { id, name, created_at, created_by, payer, payers, checks, totals } = batch;
  const sums = totals.filter(({ group }) => group === "all checks");
  const cells = [
    [html("a", { href: `#/batch/${id}` }, name || "Batch"), html("div", { class: "faint" }, created_by)],
    when(created_at),
    payer && payer + (payers > 1 ? ` and ${counted(payers - 1, "other")}` : ""),
    checks.toLocaleString("en"),
    sums.map(({ currency, total }) => html("div", {}, `${grouped(total)} ${currency.replace("unknown", "")}`)),
    statusOf(batch),
  ];
  return { cells };
}

/** @param {Api.Batch[]} batches */
const batchTable = (batches) =>
  batches.length && html("div", { class: "panel" }, table("rows batches", BATCH_COLUMNS, batches.map(batchRow)));

/** @param {Api.Accuracy} accuracy */
function accuracyLine({ model, reviewed, wrong, error_bound }) {
  const words = `Of ${counted(reviewed, "accepted check")} drawn at random, ${wrong} needed correcting.`;
  return html(
    "p",
    { class: "faint" },
    `${words} The true error rate of ${model} is likely under ${(100 * error_bound).toFixed(1)}%.`,
  );
}

/**
 * Draws a list a page at a time, and again whenever what it shows has changed.
 * @template Facts
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 * @param {(offset: number) => Promise<Facts>} load
 * @param {(facts: Facts) => [content: Child, hasMore: boolean]} contentOf
 */
async function showList(element, signal, load, contentOf) {
  let [offset, drawn] = [kept().offset ?? 0, ""];
  async function draw() {
    const asked = offset;
    const facts = await load(asked);
    const now = JSON.stringify([asked, facts, isUploading()]);
    if (asked !== offset || now === drawn) return;
    drawn = now;
    const [content, hasMore] = contentOf(facts);
    fill(element, content, pager(offset, hasMore, turnTo));
  }
  /** @param {number} to */
  function turnTo(to) {
    offset = to;
    keep({ offset });
    return draw();
  }
  keepFresh(draw, signal);
  await flushed();
  await draw();
}

/** @type {View} */
export async function homeView(view, _, signal) {
  const list = html("section", { class: "stack" });
  fill(
    view,
    html("h1", { class: "unseen" }, "Batches"),
    dropZone("Drop checks here, or choose files", startBatch),
    list,
  );
  /** @type {(offset: number) => Promise<Api.Batches>} */
  const load = (offset) => call("GET", `v1/batches?offset=${offset}&limit=${PAGE + 1}`);
  await showList(list, signal, load, ({ batches }) => [batchTable(batches.slice(0, PAGE)), batches.length > PAGE]);
  /** @type {Api.Accuracies} */
  const { models } = await call("GET", "v1/review/accuracy");
  view.append(...models.slice(-1).map(accuracyLine));
}

/** @type {View} */
export async function searchView(view, query, signal) {
  /** @type {(offset: number) => Promise<[Pick<Api.Found, "items" | "more">, Api.Batches]>} */
  const load = (offset) =>
    Promise.all([
      call("GET", `v1/items?q=${query}&order=newest&offset=${offset}&limit=${PAGE}`).then(({ items, more }) => ({
        items,
        more,
      })),
      call("GET", `v1/batches?q=${query}&limit=${offset || !query ? 0 : PAGE}`),
    ]);
  await showList(view, signal, load, ([{ items, more }, { batches }]) => {
    const heading = html("h1", {}, query ? `Found for “${decodeURIComponent(query)}”` : "All checks");
    const none = !batches.length && html("p", {}, "No check or batch has all of this.");
    return [[heading, batchTable(batches), items.length ? itemTable(items, { namesBatch: true }) : none], more];
  });
}
