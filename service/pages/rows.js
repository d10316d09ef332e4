// Items as the rows of a table, a page at a time.

import { html, table } from "./dom.js";
import { thumbnail } from "./picture.js";
import { badgesOf, grouped, mainField, notesOn, placeOf, shown } from "./words.js";

/** @typedef {{namesBatch?: boolean, found?: string}} RowOptions `found` is the id of an item to mark */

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
 * @param {RowOptions} options
 */
function rowsOf(item, { namesBatch, found }) {
  const { id, values, currency, blind, state, counted, reviewed_by } = item;
  const [place, value] = [placeOf(item.record.source), values[mainField(item)]];
  const name = values.payer_name ?? values.payer;
  const payer = values.payer_id && values.payer_id !== name ? `${name ?? ""} (${values.payer_id})` : name;
  const amount = blind ? "Hidden" : value ? `${shown(mainField(item), value)} ${currency ?? ""}` : "–";
  const cells = [
    html("a", { href: `#/item/${id}`, tabindex: -1 }, thumbnail(item, `Picture of ${place}`, 360)),
    [
      html("a", { href: `#/item/${id}` }, payer ?? place),
      html(
        "div",
        { class: "faint" },
        [values.payee && `To ${values.payee}`, values.fund, payer && place].filter(Boolean).join(" · "),
      ),
      namesBatch &&
        html(
          "div",
          { class: "faint" },
          "In ",
          html("a", { href: `#/batch/${item.batch_id}/${id}` }, item.batch_name || "its batch"),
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
    ],
  ];
  /** @param {Api.Part} part */
  const partRow = ({ fund, amount }) => ({ cells: [null, fund, null, null, grouped(amount), null], kind: "part" });
  const paid = (blind ? [] : (item.applied ?? [])).map(({ invoice, amount }) => ({
    fund: `Invoice ${invoice}`,
    amount,
  }));
  return [{ cells, kind: `item ${state}${id === found ? " found" : ""}` }, ...[...item.splits, ...paid].map(partRow)];
}

/**
 * @param {Api.Item[]} items
 * @param {RowOptions} options
 */
export function itemTable(items, options) {
  const rows = items.flatMap((item) => rowsOf(item, options));
  return html("div", { class: "panel" }, table("rows items", COLUMNS, rows));
}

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
