// A part of the Setup page, which tells how each of its buttons fared.

import { html, instead } from "./dom.js";
import { Problem } from "./http.js";

/** @typedef {(say: (words: string) => void) => Promise<void>} Action It may tell how it is getting on. */

/**
 * @param {string} title
 * @param {Child} content
 * @param {Record<string, Action>} actions By the words on their buttons
 */
export function panel(title, content, actions = {}) {
  const said = html("p", { role: "status" });
  /** @param {Action} act */
  const acting = (act) => async () => {
    try {
      said.className = "why";
      await act((words) => {
        said.textContent = words;
      });
    } catch (problem) {
      Object.assign(said, { className: "error", textContent: Problem.from(problem).message });
    }
  };
  const buttons = Object.entries(actions).map(([words, act]) => html("button", { onclick: acting(act) }, words));
  // Enter in a form presses the first button.
  if (content instanceof HTMLFormElement)
    content.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) instead(() => buttons[0]?.click())(event);
    });
  const element = html(
    "section",
    { class: "panel setup", "aria-label": title },
    html("h2", {}, title),
    content,
    buttons,
    said,
  );
  return Object.assign(element, { said });
}
