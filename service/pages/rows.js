// Items as the rows of a table, a page at a time.

import { html, table } from "./dom.js";
import { thumbnail } from "./picture.js";
import { badgesOf, grouped, mainField, notesOn, placeOf, shown } from "./words.js";

export const PAGE = 25;
const COLUMNS = {
  Check: "thumb",
  Payer: "title",
  Number: "serial",
  Date: "when",
  Amount: "number amount",
  Status: "state",
};

/**
 * @param {Api.Item} item
 * @param {boolean} linksBatch
 */
function row(item, linksBatch) {
  const { id, values, currency, blind, state, counted, reviewed_by } = item;
  const [place, value] = [placeOf(item.record.source), values[mainField(item)]];
  const payer = values.payer_id ? `${values.payer_name ?? values.payer ?? ""} (${values.payer_id})` : values.payer;
  const funds = item.splits.map(({ fund, amount }) => `${fund} ${grouped(amount)}`).join(", ") || values.fund;
  const amount = blind ? "Hidden" : value ? `${shown(mainField(item), value)} ${currency ?? ""}` : "–";
  const cells = [
    html("a", { href: `#/item/${id}`, tabindex: -1 }, thumbnail(item, `Picture of ${place}`, 360)),
    [
      html("a", { href: `#/item/${id}` }, payer ?? place),
      html(
        "div",
        { class: "faint" },
        [values.payee && `To ${values.payee}`, funds, payer && place].filter(Boolean).join(" · "),
      ),
      html(
        "div",
        { class: "why" },
        notesOn(item)
          .map(({ text }) => text)
          .join(" "),
      ),
    ],
    values.check_number,
    values.date,
    html(counted || blind || !value ? "strong" : "s", {}, amount),
    [
      badgesOf(item),
      reviewed_by && html("div", { class: "faint" }, `by ${reviewed_by}`),
      item.return_of && html("div", {}, html("a", { href: `#/item/${item.return_of}` }, "Its original")),
      item.returned_as && html("div", {}, html("a", { href: `#/item/${item.returned_as}` }, "Its return")),
      linksBatch && html("div", {}, html("a", { href: `#/batch/${item.batch_id}` }, "Its batch")),
    ],
  ];
  return { cells, kind: `item ${state}` };
}

/** @param {Api.Item[]} items */
export const itemTable = (items, linksBatch = false) =>
  html(
    "div",
    { class: "panel" },
    table(
      "rows items",
      COLUMNS,
      items.map((item) => row(item, linksBatch)),
    ),
  );

/**
 * @param {number} offset
 * @param {boolean} hasMore
 * @param {(offset: number) => unknown} turnTo
 * @returns {Child}
 */
export function pager(offset, hasMore, turnTo) {
  /** @type {(words: string, to: number, may: boolean) => Child} */
  const turn = (words, to, may) => html("button", { disabled: !may, onclick: () => turnTo(to) }, words);
  return (
    (offset > 0 || hasMore) &&
    html(
      "div",
      { class: "line pager" },
      turn("Previous", offset - PAGE, offset > 0),
      `Page ${offset / PAGE + 1}`,
      turn("Next", offset + PAGE, hasMore),
    )
  );
}
