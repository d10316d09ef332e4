// One batch: its totals against the deposit slip, its trouble, and its checks.

import { agrees, fill, html, table } from "./dom.js";
import { Downloads } from "./downloads.js";
import { flushed } from "./outbox.js";
import { keep, kept } from "./place.js";
import { keepFresh } from "./refreshing.js";
import { itemTable, PAGE, pager } from "./rows.js";
import { call } from "./session.js";
import { setup } from "./setup.js";
import { Slip } from "./slip.js";
import { dropZone, isUploading } from "./upload.js";
import { badge, counted, grouped, placeOf, stateName, when } from "./words.js";

/** @type {Record<string, string>} */
const GROUPS = {
  referred: "to review",
  rejected: "left out",
  duplicates: "duplicates, not counted",
  "all checks": "total",
};
const FAILURES_SHOWN = 10;

/** @param {Api.Batch} batch */
function totalsTable({ totals }) {
  /** @param {Api.Total} total */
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

/** @param {Api.WholeBatch} batch */
function fundsTable({ funds }) {
  const rows = funds.map(({ currency, fund, total }) => ({ cells: [currency, fund, grouped(total)] }));
  return rows.length && table("funds", { Currency: null, Fund: null, Amount: "number" }, rows);
}

/**
 * @param {Api.Batch} batch
 * @param {Api.Item[]} failures
 */
function failureList({ counts }, failures) {
  /** @param {Api.Item} item */
  const failure = ({ id, record }) =>
    html("li", {}, html("a", { href: `#/item/${id}` }, placeOf(record.source)), `: ${record.error?.message}`);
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
  state = kept().state ?? "";
  offset = kept().offset;
  asked = 0;
  /**
   * By part: the facts that it was last drawn from.
   * @type {Record<string, string>}
   */
  drawn = {};
  parts = Object.fromEntries(
    ["heading", "drop", "awaited", "failures", "totals", "list"].map((name) => [name, html("div", { class: "stack" })]),
  );

  /**
   * @param {HTMLElement} view
   * @param {string} id
   * @param {string} [found] The item whose row to open at
   */
  constructor(view, id, found) {
    this.found = found;
    this.server = setup();
    this.view = view;
    this.path = `v1/batches/${id}`;
    this.slip = new Slip(() => this.refresh());
    this.downloads = new Downloads(id, () => this.#saved());
  }

  /** Draws the batch as it is now, and resolves to it. */
  async refresh() {
    const turn = ++this.asked;
    const start = this.offset === undefined && this.found ? `at=${this.found}` : `offset=${this.offset ?? 0}`;
    /** @type {Api.WholeBatch} */
    const batch = await call("GET", `${this.path}?${start}&limit=${PAGE}${this.state && `&state=${this.state}`}`);
    /** @type {Pick<Api.Found, "items">} */
    const { items: failures } = batch.counts.failed
      ? await call("GET", `v1/items?batch=${batch.id}&state=failed&limit=${FAILURES_SHOWN}`)
      : { items: [] };
    const { payer_table, issued, invoices } = await this.server;
    if (turn === this.asked) this.#show(batch, failures, Boolean(payer_table ?? issued ?? invoices));
    return batch;
  }

  /**
   * @param {Api.WholeBatch} batch
   * @param {Api.Item[]} failures
   * @param {boolean} hasTables
   */
  #show(batch, failures, hasTables) {
    const { id, name, counts, closed_at, totals, items } = batch;
    const isGrowing = batch.being_read > 0 || isUploading(id);
    const { parts } = this;
    if (!this.view.firstChild)
      fill(
        this.view,
        parts.heading,
        parts.drop,
        parts.awaited,
        parts.failures,
        html("section", { class: "panel columns" }, parts.totals, this.slip.element),
        this.downloads.element,
        parts.list,
      );
    this.#draw("heading", [name, counts.waiting, closed_at, isGrowing], () =>
      this.#heading(batch, isGrowing, hasTables),
    );
    // So that Enter starts the review.
    const review = parts.heading.querySelector("a");
    if (document.activeElement === document.body) review?.focus({ preventScroll: true });
    this.#draw("drop", closed_at, () => !closed_at && dropZone("Add checks to this batch", () => id));
    const lacking = isUploading(id) ? [] : batch.awaited_files;
    this.#draw("awaited", lacking, () => lacking.length && this.#awaited(batch));
    this.#draw("failures", [counts.failed, failures], () => counts.failed && failureList(batch, failures));
    this.#draw("totals", [totals, batch.funds], () => [totalsTable(batch), fundsTable(batch)]);
    this.#draw("list", [counts, items, this.state], () => this.#list(batch));
    this.slip.show(batch, isGrowing);
    this.downloads.show(batch);
  }

  /**
   * Draws a part only if what it shows has changed, so that the focus and the pictures stay.
   * @param {string} name
   * @param {unknown} facts
   * @param {() => Child} make
   */
  #draw(name, facts, make) {
    const now = JSON.stringify(facts);
    if (this.drawn[name] !== now) fill(this.parts[name], make());
    this.drawn[name] = now;
  }

  /**
   * @param {Api.Batch} batch
   * @param {boolean} isGrowing
   * @param {boolean} hasTables
   */
  #heading({ id, name, created_at, created_by, closed_at, closed_by, counts }, isGrowing, hasTables) {
    /** @type {(words: string, onclick: () => unknown, disabled?: boolean) => Child} */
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
      hasTables && !closed_at && button("Match again", () => this.#post("match"), isGrowing),
      closed_at ? button("Reopen", () => this.#post("reopen")) : button("Close", () => this.#close(), isGrowing),
      button("Delete", () => this.#delete(name), isGrowing),
    );
  }

  /** @param {Api.WholeBatch} batch */
  #list({ counts, items, offset }) {
    const all = Object.values(counts).reduce((sum, count) => sum + count);
    /** @type {(state: string, offset: number) => unknown} */
    const turnTo = (state, offset) => {
      keep({ state, offset });
      return Object.assign(this, { state, offset }).refresh();
    };
    /** @type {(state: string, words: string) => Child} */
    const filter = (state, words) =>
      html("button", { "aria-pressed": String(state === this.state), onclick: () => turnTo(state, 0) }, words);
    const filters = Object.entries(counts).map(
      ([state, count]) => count && filter(state, `${stateName(state)} ${count}`),
    );
    const hasMore = offset + PAGE < (new Map(Object.entries(counts)).get(this.state) ?? all);
    return (
      all && [
        html("div", { class: "line" }, filter("", `All ${all}`), filters),
        itemTable(items, { found: this.found }),
        pager(offset, hasMore, (offset) => turnTo(this.state, offset)),
      ]
    );
  }

  /** @param {Api.WholeBatch} batch */
  #awaited({ awaited, awaited_files }) {
    const giveUp = async () => {
      if (!(await agrees(`Go on without ${counted(awaited, "file")}?`, "Go on without them"))) return;
      await call("DELETE", `${this.path}/awaited`);
      await this.refresh();
    };
    return html(
      "section",
      { class: "panel trouble awaited" },
      html("h2", {}, `${counted(awaited, "file has", "files have")} not come`),
      html("p", {}, awaited_files.join(", ")),
      html(
        "p",
        {},
        "If their upload was cut off, add them again. Until then the batch cannot be closed or downloaded.",
      ),
      html("button", { onclick: giveUp }, "Go on without them"),
    );
  }

  /** Saves what is typed on the slip. Resolves to the batch, or to null if the slip is wrong. */
  async #saved() {
    const isSaved = await this.slip.save();
    const batch = await this.refresh();
    return isSaved ? batch : null;
  }

  /** @param {"close" | "reopen" | "match"} action */
  async #post(action) {
    await call("POST", `${this.path}/${action}`, null, { seconds: 600 });
    await this.refresh();
  }

  async #close() {
    const batch = await this.#saved();
    if (!batch) return;
    const { counts, balance } = batch;
    const doubts = [
      counts.waiting && `${counted(counts.waiting, "item waits", "items wait")} for review.`,
      counts.failed && `${counted(counts.failed, "item is", "items are")} unreadable.`,
      ["off", "mixed"].includes(balance) && "It does not balance with the slip.",
    ].filter(Boolean);
    if (!doubts.length || (await agrees(`${doubts.join(" ")} Close the batch as it is?`, "Close the batch")))
      await this.#post("close");
  }

  /** @param {string} name */
  async #delete(name) {
    if (!(await agrees(`Delete “${name}” with its pictures and decisions? This cannot be undone.`, "Delete the batch")))
      return;
    await call("DELETE", this.path);
    location.hash = "#/";
  }
}

/** @type {View} */
export async function batchView(view, id, signal, itemId) {
  const page = new BatchPage(view, id, itemId);
  keepFresh(() => page.refresh(), signal);
  await flushed();
  await page.refresh();
  view.querySelector("tr.found")?.scrollIntoView({ block: "center" });
}
