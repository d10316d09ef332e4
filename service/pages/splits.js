// The funds that a check is split among, a row for each.

import { fill, html } from "./dom.js";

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
