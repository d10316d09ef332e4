// The payer's field. It takes an id of the payer table, offers the doubtful matches, and finds names as they are typed.

import { Field } from "./field.js";
import { call } from "./session.js";

/** @import { FieldOptions } from "./field.js" */

const MATCHED_BY = { account: "by the account", name: "by the name", reviewer: "by a reviewer" };
const SECONDS_AFTER_A_KEY = 0.12;

export class PayerField extends Field {
  timer = 0;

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
    const { payers } = await call("GET", `v1/payers?item=${this.item.id}&q=${encodeURIComponent(text)}`);
    if (text !== this.input.value.trim()) return;
    this.#offer(payers);
  }
}
