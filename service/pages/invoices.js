// The invoices that a check pays, a row for each. They follow the server's answer until the clerk changes one.

import { fill, html } from "./dom.js";
import { keyButton } from "./keyboard.js";
import { grouped } from "./words.js";

/** @typedef {{invoice: HTMLInputElement, amount: HTMLInputElement, note: HTMLElement, element: HTMLElement}} Row */

/** @param {Api.InvoiceRow[]} rows */
const inWords = (rows) => rows.map(({ invoice, amount }) => `${invoice ?? "?"}: ${grouped(amount)}`).join(", ");

export class Invoices {
  /** @type {Row[]} */
  rows = [];
  isEdited = false;
  /** @type {Api.InvoiceRow[][]} */
  #offers = [];
  #list = html("div", { class: "invoice-rows" });
  #summary = html("strong", { class: "grows", role: "status" });
  #stub = html("p", { class: "faint" });
  #choices = html("div", { class: "choices" });
  #open = html("datalist");

  /**
   * @param {Api.Item} item
   * @param {() => void} onEdit
   */
  constructor(item, onEdit) {
    this.item = item;
    this.onEdit = onEdit;
    this.#open.id = `invoices-${item.id}`;
    /** Whether the rows are a person's, and go with the decision. */
    this.areKeyed = item.applied_by === "reviewer";
    const add = keyButton(["Alt+I", "Invoices", () => this.enter()], { tabindex: -1 });
    this.element = html(
      "section",
      { class: "invoices", "aria-label": "Invoices", hidden: !item.applied },
      html("div", { class: "line" }, this.#summary, add),
      this.#stub,
      this.#list,
      this.#choices,
      this.#open,
    );
    this.#draw(item.blind ? [] : (item.applied ?? []));
  }

  /** @returns {Api.InvoiceRow[] | undefined} */
  get typed() {
    return this.areKeyed ? this.#texts : undefined;
  }

  set typed(rows) {
    this.#draw(rows ?? []);
    this.isEdited = this.areKeyed = true;
  }

  get #texts() {
    return this.rows.map(({ invoice, amount }) => ({ invoice: invoice.value, amount: amount.value }));
  }

  /**
   * Shows what the check would pay. What a person has typed stays as it is.
   * @param {Api.Application | null} application
   */
  show(application) {
    const { rows = [], summary = "", is_whole = true, offers = this.#offers, open } = application ?? {};
    if (application && !this.areKeyed)
      this.#draw(rows.map((row) => ({ ...row, amount: Number(row.amount) ? row.amount : "" })));
    const filled = this.rows.filter(({ invoice }) => invoice.value.trim());
    for (const row of this.rows) {
      const { note = "", fault, amount = "" } = rows[filled.indexOf(row)] ?? {};
      Object.assign(row.note, { textContent: note, className: fault ? "why" : "faint" });
      row.amount.placeholder = amount;
    }
    Object.assign(this.#summary, { textContent: summary, className: is_whole ? "grows" : "grows why" });
    if (!open) return;
    const { remittance = [] } = this.item.record;
    fill(this.#stub, remittance.length && `The stub reads ${inWords(remittance)}`);
    fill(
      this.#open,
      open.map(({ invoice, amount, note }) => html("option", { value: invoice }, `${grouped(amount)} ${note}`)),
    );
    this.#offers = offers;
    const next = this.#next;
    fill(
      this.#choices,
      offers.map((offer, at) =>
        keyButton([at === next ? "Alt+O" : "", inWords(offer), () => this.#take(offer)], { tabindex: -1 }),
      ),
    );
  }

  /** Goes to the first row, or from a row to the empty one at the end. */
  enter() {
    if (this.item.applied) this.rows.at(this.#list.contains(document.activeElement) ? -1 : 0)?.invoice.select();
  }

  takeNextOffer() {
    if (this.#offers.length) this.#take(this.#offers[this.#next]);
  }

  /** The place of the offer after the one that is taken. */
  get #next() {
    const taken = inWords(this.#texts.slice(0, -1));
    return (this.#offers.map(inWords).indexOf(taken) + 1) % this.#offers.length;
  }

  /** @param {Api.InvoiceRow[]} offer */
  #take(offer) {
    this.typed = offer;
    this.rows[0].invoice.select();
    this.onEdit();
  }

  /**
   * Fills the inputs that are there, so that the one with the cursor keeps it. An empty row comes last.
   * @param {Api.InvoiceRow[]} given
   */
  #draw(given) {
    const rows = [...given.filter(({ invoice, amount }) => invoice || amount), { invoice: "", amount: "" }];
    for (const { element } of this.rows.splice(rows.length)) element.remove();
    for (const [at, texts] of rows.entries()) {
      const row = this.rows[at] ?? this.#addRow();
      if (row.invoice.value !== texts.invoice) row.invoice.value = texts.invoice ?? "";
      if (row.amount.value !== texts.amount) row.amount.value = texts.amount;
    }
  }

  #addRow() {
    const number = this.rows.length + 1;
    const oninput = () => {
      this.isEdited = this.areKeyed = true;
      if (this.rows.at(-1)?.invoice.value) this.#addRow();
      this.onEdit();
    };
    /** @type {(label: string, more: Attributes) => HTMLInputElement} */
    const input = (label, more) =>
      html("input", { "aria-label": `${label} ${number}`, autocomplete: "off", maxlength: 200, oninput, ...more });
    const invoice = input("Invoice", { placeholder: "Invoice", list: this.#open.id });
    const [amount, note] = [input("Paid on invoice", { inputmode: "decimal" }), html("span")];
    const row = { invoice, amount, note, element: html("div", {}, invoice, amount, note) };
    this.rows.push(row);
    this.#list.append(row.element);
    return row;
  }
}
