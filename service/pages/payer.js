// The payer's field. It takes an id of the payer table, offers the doubtful matches, and finds names as they are typed.

import { agrees, html } from "./dom.js";
import { Field } from "./field.js";
import { Problem } from "./http.js";
import { keyButton } from "./keyboard.js";
import { call } from "./session.js";

/** @import { FieldOptions } from "./field.js" */

const MATCHED_BY = {
  account: "by the account",
  name: "by the name",
  reviewer: "by a reviewer",
  invoice: "by the invoice",
};
const SECONDS_AFTER_A_KEY = 0.12;

export class PayerField extends Field {
  timer = 0;
  /** The typed text, once it is known to name nobody in the table. */
  newName = "";

  /**
   * @param {Api.Item} item
   * @param {string} name
   * @param {FieldOptions} options
   */
  constructor(item, name, options) {
    super(item, name, options);
    const { payer_id: id, payer_name } = item.values;
    this.offers = [...(id ? [{ id, name: payer_name }] : []), ...(item.record.payer_offers ?? [])];
    this.fewestChoices = 1;
    this.input.addEventListener("input", () => this.#searchSoon());
    this.#offer(this.offers);
  }

  /**
   * @override
   * @param {string} text
   */
  set(text) {
    super.set(text);
    this.#echoName();
  }

  /** @param {Api.Payer[]} payers */
  #offer(payers) {
    this.readings = new Map(payers.map(({ id, name }) => [id, name ? [name] : []]));
    this.drawChoices();
    this.#echoName();
  }

  #echoName() {
    const { item, input, readings, isEdited } = this;
    const how = !isEdited && item.payer_matched_by && MATCHED_BY[item.payer_matched_by];
    const [name] = readings.get(input.value.trim()) ?? [];
    this.echo.textContent = [name, how && `matched ${how}`].filter(Boolean).join(", ");
  }

  #searchSoon() {
    clearTimeout(this.timer);
    const text = this.input.value.trim();
    if (!text) return this.#offer(this.offers);
    this.#echoName();
    this.timer = setTimeout(() => this.#search(text).catch(() => {}), 1000 * SECONDS_AFTER_A_KEY);
  }

  /** @param {string} text */
  async #search(text) {
    /** @type {Api.Payers} */
    const { payers, has_table } = await call("GET", `v1/payers?item=${this.item.id}&q=${encodeURIComponent(text)}`);
    if (text !== this.input.value.trim()) return;
    this.#offer(payers);
    const isKnown = payers.some(
      ({ id, name }) => [id, name?.toLowerCase()].includes(text.toLowerCase()) || id === text,
    );
    this.newName = has_table && !isKnown ? text : "";
    if (this.newName) this.drawChoices();
  }

  /** @override */
  drawChoices() {
    super.drawChoices();
    if (this.newName && this.newName === this.input.value.trim())
      this.choices.append(
        keyButton(["Alt+A", "Add as a new payer", () => this.add()], {
          tabindex: -1,
          onmousedown: (event) => event.preventDefault(),
        }),
      );
  }

  /** Adds the typed name, or else the one on the check, to the payer table, and takes that payer. */
  async add() {
    const typed = this.isEdited ? this.input.value.trim() : "";
    const name = html("input", { value: typed || this.item.values.payer, maxlength: 200, autofocus: true });
    const id = html("input", { placeholder: "The name serves, if left empty", maxlength: 200 });
    const inputs = [html("label", {}, "Name", name), html("label", {}, "Id", id)];
    for (let question = "Add this payer to the table?"; await agrees(question, "Add the payer", inputs); ) {
      try {
        /** @type {Api.Payers} */
        const { payers } = await call("POST", "v1/payers", { name: name.value, id: id.value.trim() || null });
        this.offers = payers;
        this.set(payers[0].id);
        this.#offer(payers);
        break;
      } catch (problem) {
        question = Problem.from(problem).message;
      }
    }
    this.select();
  }
}
