// The decisions of this tab as a list, each of which opens its item.

import { html } from "./dom.js";
import { steps, stepsInForce, versionOf } from "./outbox.js";
import { mainField, placeOf, shown } from "./words.js";

/** @import { Step } from "./outbox.js" */

const STATUSES = {
  saving: "Saving…",
  saved: "Saved",
  refused: "Not saved",
  undone: "Undone",
  final: "Saved",
  replaced: "Replaced",
};
const STEPS_SHOWN = 30;

/**
 * The last one comes first.
 * @param {string | undefined} openId
 * @param {(id: string) => void} visit
 */
export function historyEntries(openId, visit) {
  const inForce = stepsInForce();
  /** @param {Step} step */
  const entry = (step) => {
    const { item, decision } = step;
    const isReplaced =
      step.status === "saved" &&
      (step.version < versionOf(item.id) || inForce.findLast((each) => each.item.id === item.id) !== step);
    const status = isReplaced ? "replaced" : step.status;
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
