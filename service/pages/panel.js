// What the desk shows: the keying panel, and beside it the pictures, the count and the history.

import { fill, html } from "./dom.js";
import { keyButton } from "./keyboard.js";
import { Prompt } from "./prompt.js";

/** @import { Sheet } from "./sheet.js" */

export class Panel {
  prompt = new Prompt();
  /** Takes the keys that come before the next item does. */
  early = html("input", { "aria-label": "Amount", inputmode: "decimal", autocomplete: "off" });
  count = html("p", { class: "count" });
  history = html("ol", { class: "history", "aria-label": "Your decisions, the last first" });
  /** The heading that says why no item follows, while it is shown. */
  ending = "";
  #keying = html("section", { class: "panel keying" });
  #pictures = html("div", { class: "picture-area" });
  #buttons = html("div", { class: "buttons" });

  /** @param {HTMLElement} view */
  constructor(view) {
    fill(view, this.#keying, html("section", { class: "side" }, this.#pictures, this.count, this.history));
    this.#keying.addEventListener("focusin", ({ target }) => {
      if (target instanceof Node && !this.prompt.element.contains(target)) this.prompt.close();
    });
  }

  /**
   * Shows a sheet, or else the place for the next one.
   * @param {Sheet | null} sheet
   * @param {Command[]} commands
   */
  show(sheet, commands) {
    this.dropKeys();
    this.ending = "";
    this.prompt.close();
    const above = sheet
      ? [sheet.heading, sheet.first]
      : [html("h1", {}, "Loading…"), html("div", { class: "field main" }, this.early)];
    fill(this.#keying, above, this.prompt.element, this.#buttons, sheet?.rest);
    fill(this.#pictures, sheet?.pictures);
    const buttons = commands.map((each) => keyButton(each, { class: each[0] === "Enter" && "primary", tabindex: -1 }));
    fill(this.#buttons, buttons);
  }

  /** Takes the keys away from the open sheet. */
  catchKeys() {
    this.early.className = "unseen";
    if (!this.early.isConnected) this.#buttons.before(this.early);
    this.early.focus({ preventScroll: true });
  }

  dropKeys() {
    Object.assign(this.early, { value: "", className: "", readOnly: false }).remove();
  }

  /**
   * Says why no item follows, and offers the way to the batch.
   * @param {string} words
   * @param {string | null} batch
   * @param {() => void} lookAgain
   */
  showEnd(words, batch, lookAgain) {
    if (this.ending === words) return;
    this.ending = words;
    this.prompt.close();
    const [href, goal] = batch ? [`#/batch/${batch}`, "See the total"] : ["#/", "See the batches"];
    const onward = html("a", { class: "button primary", href }, goal);
    const ways = html(
      "div",
      { class: "line" },
      onward,
      html("button", { onclick: lookAgain }, "Look again"),
      this.#buttons,
    );
    fill(this.#keying, html("div", { class: "empty" }, html("h1", {}, words), ways));
    onward.focus();
  }
}
