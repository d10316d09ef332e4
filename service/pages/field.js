// One field on the desk: its part of the picture beside its input, and its other readings.

import { fill, html } from "./dom.js";
import { canvas } from "./picture.js";
import { schema } from "./schema.js";
import { labelOf, shown } from "./words.js";

/** @typedef {{isMain: boolean, onEdit: () => void, onFocus: (field: Field) => void}} FieldOptions */

const MOST_READINGS = 4;
/** @type {Record<string, string>} */
const PLACEHOLDERS = {
  answer: "yes or no",
  country: "such as us",
  currency: "such as USD",
  payer: "an id, or a name to find",
};
const MICR_LEGEND = "Type T for ⑆, O for ⑈, A for ⑇ and D for ⑉.";

/**
 * A map from each reading of a field to where it comes from, the best first.
 * @param {Api.CheckRecord} record
 * @param {string} name
 * @returns {Map<string, string[]>}
 */
function readingsOf(record, name) {
  if (schema.fields[name].holds === "answer")
    return new Map([
      ["yes", []],
      ["no", []],
    ]);
  const reading = name === "amount" ? record.amount : record.fields[name];
  /** @type {[value: string | null | undefined, source?: string][]} */
  const found = [[reading?.value]];
  if (name === "amount") {
    const { courtesy_amount, legal_amount, micr } = record.fields;
    found.push([courtesy_amount?.value, "figures"], [legal_amount?.value, "words"], [micr?.amount, "MICR line"]);
    found.push([Number(record.source.x9?.amount) ? record.source.x9?.amount : null, "cash letter"]);
  }
  /** @type {Map<string, string[]>} */
  const sources = new Map();
  for (const [value, source] of [...found, ...(reading?.alternatives ?? []).map(({ value }) => [value])]) {
    if (value) sources.set(value, [...(sources.get(value) ?? []), ...(source ? [source] : [])]);
  }
  return new Map([...sources].slice(0, MOST_READINGS));
}

export class Field {
  isEdited = false;
  fewestChoices = 2;

  /**
   * @param {Api.Item} item
   * @param {string} name
   * @param {FieldOptions} options
   */
  constructor(item, name, { isMain, onEdit, onFocus }) {
    this.item = item;
    this.name = name;
    this.onEdit = onEdit;
    this.isBlind = isMain && item.blind;
    /** @type {Map<string, string[]>} */
    this.readings = this.isBlind ? new Map() : readingsOf(item.record, name);
    const parts = name === "amount" ? ["courtesy_amount", "legal_amount"] : [name];
    this.crops = new Map(
      parts
        .filter((part) => item.record.fields[part]?.polygon)
        .map((part) => [part, canvas(`${labelOf(part)} on the check`)]),
    );
    this.input = html("input", {
      name,
      id: `field-${name}`,
      value: this.isBlind ? "" : item.values[name],
      placeholder: PLACEHOLDERS[schema.fields[name].holds],
      inputmode: schema.fields[name].holds === "money" && "decimal",
      list: name === "fund" && "funds",
      maxlength: 200,
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.#edited(),
      onfocus: () => onFocus(this),
    });
    this.echo = html("p", { class: "echo" });
    this.choices = html("div", { class: "choices" });
    const label = html(
      "label",
      { for: this.input.id },
      labelOf(name),
      name === "amount" && item.currency && ` ${item.currency}`,
    );
    const [first, second] = this.crops.values();
    const legend = name === "micr" && html("p", { class: "legend" }, MICR_LEGEND);
    const kind = `field ${name} ${isMain ? "main" : "other"}`;
    this.element = html(
      "div",
      { class: kind },
      label,
      html("div", { class: "crop" }, first),
      this.input,
      second && html("div", { class: "crop words" }, second),
      this.echo,
      legend,
      this.choices,
    );
    this.drawChoices();
  }

  /** @param {string} text */
  set(text) {
    this.input.value = text;
    this.#edited();
  }

  select() {
    this.input.focus();
    this.input.select();
  }

  /**
   * Takes the next or the previous reading.
   * @param {number} by
   */
  step(by) {
    const values = [...this.readings.keys()];
    if (values.length) this.#choose(values.at((values.indexOf(this.input.value) + by) % values.length) ?? values[0]);
  }

  /** @param {string} value */
  #choose(value) {
    this.set(value);
    this.select();
  }

  #edited() {
    this.isEdited = true;
    if (this.name === "micr") this.#followMicr();
    this.drawChoices();
    this.onEdit();
  }

  /** Turns the keys that stand for the symbols into those. */
  #followMicr() {
    const { input } = this;
    const [line, caret] = [
      input.value.replace(/./g, (key) => schema.micr_keys[key.toLowerCase()] ?? key),
      input.selectionStart,
    ];
    if (line === input.value) return;
    input.value = line;
    input.setSelectionRange(caret, caret);
  }

  drawChoices() {
    /** @param {[string, string[]]} reading */
    const choice = ([value, sources]) =>
      html(
        "button",
        // Taking the focus would hide the choices before the click lands.
        {
          tabindex: -1,
          "aria-pressed": String(value === this.input.value),
          onmousedown: (event) => event.preventDefault(),
          onclick: () => this.#choose(value),
        },
        html("strong", { class: "clipped" }, shown(this.name, value)),
        sources.length && html("span", {}, sources.join(", ")),
      );
    fill(this.choices, this.readings.size >= this.fewestChoices && [...this.readings].map(choice));
  }
}
