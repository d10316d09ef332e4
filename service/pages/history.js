// The decisions of this tab as a list, each of which opens its item.

import { html } from "./dom.js";
import { steps } from "./outbox.js";
import { mainField, placeOf, shown } from "./words.js";

/** @import { Step } from "./outbox.js" */

const STATUSES = { saving: "Saving…", saved: "Saved", refused: "Not saved", undone: "Undone", final: "Saved" };
const STEPS_SHOWN = 30;

/**
 * The last one comes first.
 * @param {string | undefined} openId
 * @param {(id: string) => void} visit
 */
export function historyEntries(openId, visit) {
  /** @param {Step} step */
  const entry = ({ item, decision, status }) => {
    const main = mainField(item);
    const what = decision.verdict === "confirmed" ? shown(main, decision.values[main]) : `Left out: ${decision.reason}`;
    const button = html(
      "button",
      { "aria-current": item.id === openId && "true", onclick: () => visit(item.id) },
      html("span", { class: "clipped grows" }, placeOf(item.record.source)),
      html("strong", { class: "clipped" }, what),
      html("span", { class: "status" }, STATUSES[status]),
    );
    return html("li", { class: status }, button);
  };
  return steps.slice(-STEPS_SHOWN).reverse().map(entry);
}
