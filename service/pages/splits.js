// The funds that a check is split among, a row for each.

import { fill, html } from "./dom.js";
import { Mistyped, parseAmount } from "./typed.js";
import { grouped } from "./words.js";

/** @param {string} amount */
const centsOf = (amount) => Number(amount.replace(".", ""));
/** @param {number} cents */
const amountOf = (cents) => (cents / 100).toFixed(2);

export class Splits {
  element = html("div", { class: "splits" });
  /** @type {{fund: HTMLInputElement, amount: HTMLInputElement, element: HTMLElement}[]} */
  rows = [];

  /**
   * @param {Api.Part[]} parts
   * @param {() => void} onEdit
   */
  constructor(parts, onEdit) {
    this.onEdit = onEdit;
    this.typed = parts;
    this.isEdited = false;
  }

  /** @returns {Api.Part[]} */
  get typed() {
    return this.rows.map(({ fund, amount }) => ({ fund: fund.value, amount: amount.value }));
  }

  set typed(parts) {
    this.rows = parts.map((part, at) => this.#row(part, at + 1));
    this.isEdited = true;
    fill(
      this.element,
      this.rows.map(({ element }) => element),
    );
  }

  /**
   * The first press gives two rows, the first of them with the fund that the check had.
   * @param {string} fund
   */
  add(fund) {
    const blank = { fund: "", amount: "" };
    const at = this.rows.length;
    this.typed = at ? [...this.typed, blank] : [{ ...blank, fund }, blank];
    this.rows[at][!at && fund ? "amount" : "fund"].focus();
  }

  /**
   * Returns the parts of this amount. Empty rows do not count, and one blank amount is the rest. Throws Mistyped.
   * @param {string} total
   */
  partsOf(total) {
    const parts = this.typed.filter(({ fund, amount }) => (fund + amount).trim());
    if (parts.some(({ fund }) => !fund.trim())) throw new Mistyped("Each part of the split needs a fund.");
    const cents = parts.map(({ amount }) => (amount.trim() ? centsOf(parseAmount(amount)) : null));
    const given = cents.map(Number).reduce((sum, each) => sum + each, 0);
    const [rest, blanks] = [centsOf(total) - given, cents.filter((each) => each === null).length];
    if (blanks > 1) throw new Mistyped("Give each fund its amount. One may be blank, for the rest.");
    if (parts.length && (blanks ? rest <= 0 : rest))
      throw new Mistyped(`The parts add up to ${grouped(amountOf(given))}, and the check is for ${grouped(total)}.`);
    if (cents.includes(0)) throw new Mistyped("A part of the split is zero. Empty its row.");
    return parts.map(({ fund }, at) => ({ fund: fund.trim(), amount: amountOf(cents[at] ?? rest) }));
  }

  /**
   * @param {Api.Part} part
   * @param {number} number
   */
  #row(part, number) {
    const oninput = () => {
      this.isEdited = true;
      this.onEdit();
    };
    /** @type {(label: string, more: Attributes) => HTMLInputElement} */
    const input = (label, more) =>
      html("input", { "aria-label": `${label} ${number}`, autocomplete: "off", maxlength: 200, oninput, ...more });
    const fund = input("Fund", { value: part.fund, placeholder: "Fund", list: "funds" });
    const amount = input("Part", { value: part.amount, placeholder: "The rest", inputmode: "decimal" });
    return { fund, amount, element: html("div", { class: "field" }, html("span", {}, `Part ${number}`), fund, amount) };
  }
}
