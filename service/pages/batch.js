// One batch: its totals against the deposit slip, and each check with its fields outlined.

import { call } from "./api.js";
import { fill, html, row } from "./dom.js";
import { picture } from "./picture.js";
import { dropZone, refusalsOf } from "./upload.js";
import { badge, currencyOf, grouped, mainField, placeOf, reasonsFor, shown, stateName, valueOf, when } from "./words.js";

const A_PAGE = 30;
const GROUPS = { referred: "to review", rejected: "left out" };

function card(item) {
  const name = mainField(item.record);
  const value = shown(name, valueOf(item, name));
  const facts = [valueOf(item, "payee"), valueOf(item, "date")].filter(Boolean).join(" · ");
  return html(
    "a",
    { class: `card ${item.state}`, href: `#/item/${item.id}` },
    picture(item),
    html("div", { class: "line" }, html("strong", {}, value ? `${value} ${currencyOf(item)}` : "–"), badge(item.state)),
    html("div", { class: "clipped" }, facts),
    html("div", { class: "clipped faint" }, placeOf(item.record.source)),
    html("div", { class: "why" }, item.reviewed_by ? `${stateName(item.state)} by ${item.reviewed_by}` : reasonsFor(item).join(" ")),
  );
}

function totalsTable({ totals }) {
  const rows = totals
    .filter(({ items }) => items)
    .map(({ currency, group, items, total, without_amount }) => {
      const blanks = without_amount && group !== "all checks" && html("span", { class: "faint" }, ` (${without_amount} with no amount)`);
      const name = [GROUPS[group] ?? group, blanks];
      const line = row("td", [currency, name, String(items), grouped(total)], [2, 3]);
      line.classList.toggle("sum", group === "all checks");
      return line;
    });
  return html("table", { class: "totals" }, row("th", ["Currency", "Group", "Items", "Total"], [2, 3]), rows);
}

function slipForm(batch, redraw) {
  const total = html("input", { value: batch.expected_total, inputmode: "decimal", size: 12 });
  const count = html("input", { value: batch.expected_count, type: "number", min: 0 });
  async function save(event) {
    event.preventDefault();
    const slip = { expected_total: total.value.trim() || null, expected_count: count.value || null };
    await call("PATCH", `v1/batches/${batch.id}`, slip);
    await redraw();
  }
  const fields = [html("label", {}, "Slip total", total), html("label", {}, "Slip count", count)];
  return html("form", { class: "line", onsubmit: save }, fields, html("button", {}, "Compare"));
}

export async function batchView(view, id) {
  async function draw(state = "", offset = 0) {
    const batch = await call("GET", `v1/batches/${id}?offset=${offset}&limit=${A_PAGE}${state && `&state=${state}`}`);
    const all = Object.values(batch.counts).reduce((sum, count) => sum + count);
    const count = state ? batch.counts[state] : all;
    const filter = (each, words) => html("button", { "aria-pressed": String(each === state), onclick: () => draw(each) }, words);
    const turn = (words, to) => html("button", { disabled: to < 0 || to >= count, onclick: () => draw(state, to) }, words);
    const download = (format, words) => html("a", { class: "button", href: `v1/batches/${id}/results?format=${format}`, download: true }, words);
    const review = batch.counts.waiting && html("a", { class: "button primary", href: `#/review/${id}` }, `Review ${batch.counts.waiting}`);
    const remarks = batch.remarks.map((remark) => html("p", { class: / matches /.test(remark) ? "good" : "why" }, remark));
    const refusals = refusalsOf(id).map((refusal) => html("p", { class: "error" }, `Not in the batch: ${refusal}`));
    fill(
      view,
      html(
        "div",
        { class: "line" },
        html("div", { class: "grows" }, html("h1", {}, batch.name || "Batch"), html("span", { class: "faint" }, `${when(batch.created_at)} by ${batch.created_by}`)),
        download("xlsx", "Download Excel"),
        download("csv", "Download CSV"),
        review,
      ),
      html("section", { class: "panel columns" }, totalsTable(batch), html("div", {}, slipForm(batch, () => draw(state, offset)), remarks, refusals)),
      html(
        "div",
        { class: "line" },
        filter("", `All ${all}`),
        Object.entries(batch.counts).map(([each, number]) => number && filter(each, `${stateName(each)} ${number}`)),
        html("span", { class: "grows" }),
        count > A_PAGE && [turn("Previous", offset - A_PAGE), `${offset + 1}–${offset + batch.items.length} of ${count}`, turn("Next", offset + A_PAGE)],
      ),
      html("section", { class: "cards" }, batch.items.map(card)),
      dropZone("Add checks to this batch", () => id, () => draw()),
    );
    if (review) review.focus();
  }
  await draw();
}
