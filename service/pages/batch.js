// One batch: its totals against the deposit slip, its trouble, and its checks.

import { agrees, fill, html, table } from "./dom.js";
import { Downloads } from "./downloads.js";
import { flushed } from "./outbox.js";
import { itemTable, PAGE, pager } from "./rows.js";
import { call } from "./session.js";
import { Slip } from "./slip.js";
import { dropZone, isUploading, uploads } from "./upload.js";
import { badge, counted, grouped, placeOf, stateName, when } from "./words.js";

const GROUPS = {
  referred: "to review",
  rejected: "left out",
  duplicates: "duplicates, not counted",
  "all checks": "total",
};
const SECONDS_BETWEEN_REFRESHES = 10; // others may be working on it
const FAILURES_SHOWN = 10;

function totalsTable({ totals }) {
  const row = ({ currency, group, items, total, without_amount }) => {
    const blanks = without_amount && html("span", { class: "faint" }, ` (${without_amount} with no amount)`);
    return {
      cells: [currency, [GROUPS[group] ?? group, blanks], String(items), grouped(total)],
      kind: group === "all checks" && "sum",
    };
  };
  const rows = totals.filter(({ items }) => items).map(row);
  return rows.length
    ? table("totals", { Currency: null, Checks: null, Count: "number", Amount: "number" }, rows)
    : html("p", { class: "faint" }, "Nothing to add up yet.");
}

function failureList({ counts }, failures) {
  const failure = ({ id, record }) =>
    html("li", {}, html("a", { href: `#/item/${id}` }, placeOf(record.source)), `: ${record.error.message}`);
  const heading = html("h2", {}, `${counted(counts.failed, "file or page", "files or pages")} could not be read`);
  return html(
    "section",
    { class: "panel trouble" },
    heading,
    html("ul", {}, failures.map(failure)),
    html("p", {}, "If one holds a check, add a better scan of it. Then open it here and leave it out."),
  );
}

class BatchPage {
  state = "";
  offset = 0;
  asked = 0;
  drawn = {};
  parts = Object.fromEntries(
    ["heading", "drop", "failures", "totals", "list"].map((name) => [name, html("div", { class: "stack" })]),
  );

  constructor(view, id) {
    this.view = view;
    this.path = `v1/batches/${id}`;
    this.slip = new Slip(() => this.refresh());
    this.downloads = new Downloads(() => this.refresh().then(() => this.batch));
  }

  async refresh() {
    const turn = ++this.asked;
    const batch = await call(
      "GET",
      `${this.path}?offset=${this.offset}&limit=${PAGE}${this.state && `&state=${this.state}`}`,
    );
    const failures = batch.counts.failed
      ? (await call("GET", `v1/items?batch=${batch.id}&state=failed&limit=${FAILURES_SHOWN}`)).items
      : [];
    if (turn !== this.asked) return;
    const { id, name, counts, closed_at, totals, items } = (this.batch = batch);
    const isGrowing = batch.being_read > 0 || isUploading(id);
    const { parts } = this;
    if (!this.view.firstChild)
      fill(
        this.view,
        parts.heading,
        parts.drop,
        parts.failures,
        html("section", { class: "panel columns" }, parts.totals, this.slip.element),
        this.downloads.element,
        parts.list,
      );
    this.#draw("heading", [name, counts.waiting, closed_at, isGrowing], () => this.#heading(batch, isGrowing));
    // So that Enter starts the review.
    if (document.activeElement === document.body)
      parts.heading.querySelector(".primary")?.focus({ preventScroll: true });
    this.#draw("drop", closed_at, () => !closed_at && dropZone("Add checks to this batch", () => id));
    this.#draw("failures", [counts.failed, failures], () => counts.failed && failureList(batch, failures));
    this.#draw("totals", totals, () => totalsTable(batch));
    this.#draw("list", [counts, items, this.state], () => this.#list(batch));
    this.slip.show(batch, isGrowing);
  }

  /** Draws a part only if what it shows has changed, so that the focus and the pictures stay. */
  #draw(name, facts, make) {
    if (this.drawn[name] !== (this.drawn[name] = JSON.stringify(facts))) fill(this.parts[name], make());
  }

  #heading({ id, name, created_at, created_by, closed_at, closed_by, counts }, isGrowing) {
    const button = (words, onclick, disabled) => html("button", { onclick, disabled }, words);
    const dates = `${when(created_at)} by ${created_by}${closed_at ? ` · closed ${when(closed_at)} by ${closed_by}` : ""}`;
    return html(
      "div",
      { class: "line" },
      html(
        "div",
        { class: "grows naming" },
        html("h1", {}, name || "Batch", " ", closed_at && badge("rejected", "Closed")),
        html("span", { class: "faint" }, dates),
      ),
      counts.waiting &&
        !closed_at &&
        html("a", { class: "button primary", href: `#/review/${id}` }, `Review ${counts.waiting}`),
      closed_at ? button("Reopen", () => this.#post("reopen")) : button("Close", () => this.#close(), isGrowing),
      button("Delete", () => this.#delete(), isGrowing),
    );
  }

  #list({ counts, items }) {
    const all = Object.values(counts).reduce((sum, count) => sum + count);
    const turnTo = (state, offset) => Object.assign(this, { state, offset }).refresh();
    const filter = (state, words) =>
      html("button", { "aria-pressed": String(state === this.state), onclick: () => turnTo(state, 0) }, words);
    const filters = Object.entries(counts).map(
      ([state, count]) => count && filter(state, `${stateName(state)} ${count}`),
    );
    const hasMore = this.offset + PAGE < (counts[this.state] ?? all);
    return (
      all && [
        html("div", { class: "line" }, filter("", `All ${all}`), filters),
        itemTable(items),
        pager(this.offset, hasMore, (offset) => turnTo(this.state, offset)),
      ]
    );
  }

  async #post(action) {
    await call("POST", `${this.path}/${action}`);
    await this.refresh();
  }

  async #close() {
    await this.refresh();
    const { counts, balance } = this.batch;
    const doubts = [
      counts.waiting && `${counted(counts.waiting, "item waits", "items wait")} for review.`,
      counts.failed && `${counted(counts.failed, "item is", "items are")} unreadable.`,
      ["off", "mixed"].includes(balance) && "It does not balance with the slip.",
    ].filter(Boolean);
    if (!doubts.length || (await agrees(`${doubts.join(" ")} Close the batch as it is?`, "Close the batch")))
      await this.#post("close");
  }

  async #delete() {
    if (
      !(await agrees(
        `Delete “${this.batch.name}” with its pictures and decisions? This cannot be undone.`,
        "Delete the batch",
      ))
    )
      return;
    await call("DELETE", this.path);
    location.hash = "#/";
  }
}

export async function batchView(view, id, signal) {
  const page = new BatchPage(view, id);
  // A failure shows on the page's next action. One in the background would only be noise.
  const refresh = () => document.hidden || page.refresh().catch(() => {});
  const timer = setInterval(refresh, 1000 * SECONDS_BETWEEN_REFRESHES);
  signal.addEventListener("abort", () => clearInterval(timer));
  uploads.addEventListener("change", refresh, { signal });
  document.addEventListener("visibilitychange", refresh, { signal });
  await flushed();
  await page.refresh();
}
