// A question that stops the desk. It takes the focus, so keys that were meant for the next check change nothing.

import { fill, html } from "./dom.js";
import { keyButton } from "./keyboard.js";

export class Prompt {
  element = html("div", {
    class: "prompt",
    role: "alertdialog",
    tabindex: -1,
    "aria-labelledby": "question",
    hidden: true,
  });
  /** @type {Command[]} */
  choices = [];

  get isOpen() {
    return !this.element.hidden;
  }

  /**
   * @param {string} text
   * @param {Command[]} choices
   * @param {Child} more
   */
  open(text, choices, more) {
    this.choices = choices.map(([key, words, action]) => [key, words, () => this.#choose(action)]);
    fill(
      this.element,
      html("p", { id: "question" }, text),
      html(
        "div",
        { class: "line" },
        this.choices.map((choice) => keyButton(choice)),
      ),
      more,
    );
    this.element.hidden = false;
    this.element.focus();
  }

  close() {
    this.element.hidden = true;
  }

  /** @param {() => void} action */
  #choose(action) {
    this.close();
    action();
  }
}
