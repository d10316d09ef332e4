// The desk's keys: their names, their buttons, and which command a key press runs.

import { html } from "./dom.js";

// Nobody looks at a check in less, so a second Enter this soon is a bounce.
const MILLISECONDS_TO_LOOK = 250;

/**
 * Returns a key's name, such as "Alt+K", "Esc", "Enter" or "1". The browser's own shortcuts have none.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  if (event.ctrlKey || event.metaKey || event.isComposing || !event.key) return null;
  if (!event.altKey) return event.key.replace("Escape", "Esc");
  // On a Mac, Alt changes the letter.
  return `Alt+${/^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "")}`;
}

/**
 * Whether the element that has the focus needs this key for itself.
 * @param {string} key
 * @param {Element} target
 */
function belongsTo(key, target) {
  return Boolean(
    target.closest("dialog, header") ||
      (key === "Enter" && target.closest("a, button")) ||
      (key !== "Esc" && target.matches(".prompt input")) ||
      (key.startsWith("Arrow") && target.matches(".splits input, .invoices input, [list]")), // they choose from its list
  );
}

/**
 * @param {Command} command
 * @param {Attributes} attributes
 */
export const keyButton = ([key, words, action], attributes = {}) =>
  html("button", { ...attributes, onclick: () => action() }, words, key && html("kbd", {}, key));

export class Keyboard {
  #lastEnter = -Infinity;

  /**
   * @param {() => Command[]} commands Those that are offered at the moment
   * @param {() => void} onStrayText Told of text that is typed outside every input, as after a click beside the fields
   * @param {AbortSignal} signal
   */
  constructor(commands, onStrayText, signal) {
    this.commands = commands;
    this.onStrayText = onStrayText;
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [key, { target }] = [keyOf(event), event];
    const isBounce = key === "Enter" && event.timeStamp - this.#lastEnter < MILLISECONDS_TO_LOOK;
    this.#lastEnter = key === "Enter" ? event.timeStamp : -Infinity;
    if (isBounce) return event.preventDefault();
    if (!key || !(target instanceof Element) || belongsTo(key, target)) return;
    const action = this.commands().find(([each]) => each === key)?.[2];
    if (action) {
      event.preventDefault();
      if (!event.repeat) action(); // a key held down must not confirm one check after another
    } else if (key.length === 1 && !target.matches("input")) {
      this.onStrayText();
    }
  }
}
