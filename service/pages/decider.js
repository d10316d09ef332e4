// The way from a key press to a decision on the open item, with every question that may stop it.

import { html, instead } from "./dom.js";
import * as outbox from "./outbox.js";
import { mainField, shown } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @import { Refusal } from "./outbox.js" */
/** @import { Sheet } from "./sheet.js" */

/** @type {Record<string, string>} */
const REASONS = {
  duplicate: "Duplicate",
  not_a_check: "Not a check",
  void: "Void or unsigned",
  poor_image: "To be scanned again",
};
/** @type {Record<string, string>} */
const SAME_REASON = { unsigned: "void", overlapping: "poor_image", obscured: "poor_image" };

export class Decider {
  /**
   * @param {Desk} desk
   * @param {Sheet} sheet
   */
  constructor(desk, sheet) {
    this.desk = desk;
    this.sheet = sheet;
  }

  confirm(despiteDuplicate = false) {
    const { desk, sheet } = this;
    const values = sheet.confirmedValues();
    const splits = values && sheet.confirmedSplits(values.amount ?? "");
    if (!splits || this.#isHeldUp() || this.#lacksPicture()) return;
    const question = sheet.openQuestion();
    if (question) {
      const keep = () => {
        sheet.answered.add(question.text);
        this.confirm(despiteDuplicate);
      };
      /** @type {Command[]} */
      const choices = [
        ["Alt+K", "Keep it", keep],
        ["Alt+X", "Leave out", () => this.askWhy()],
      ];
      return desk.stop(question.text, choices, { field: question.field ?? sheet.main });
    }
    if (sheet.item.group === "duplicates" && !despiteDuplicate)
      return this.#askAboutDuplicate(sheet.item.notes.duplicate);
    this.#decide({ verdict: "confirmed", values, splits, despite_duplicate: despiteDuplicate });
  }

  /** Asks why the item is left out. Enter takes the reason that its flags suggest. */
  askWhy(isTypingOwn = false) {
    const { flags, state } = this.sheet.item;
    const likely =
      state === "failed"
        ? "poor_image"
        : flags.map((flag) => SAME_REASON[flag] ?? flag).find((flag) => flag in REASONS);
    /** @type {(key: string, reason: string) => Command} */
    const choice = (key, reason) => [key, reason, () => this.#leaveOut(reason)];
    const choices = Object.values(REASONS).map((reason, at) => choice(String(at + 1), reason));
    const ownKey = String(choices.length + 1);
    if (likely) choices.push(choice("Enter", REASONS[likely]));
    choices.push([ownKey, "Another reason", () => this.askWhy(true)]);
    const own = html("input", {
      "aria-label": "Another reason",
      placeholder: "Another reason",
      maxlength: 200,
      required: true,
    });
    const onsubmit = instead(() => this.#leaveOut(own.value));
    const more = html("form", { class: "line", onsubmit }, own, html("button", {}, "Leave out for this reason"));
    this.desk.stop("Why is it left out?", choices, { more });
    if (isTypingOwn) own.focus();
  }

  /**
   * Says why the server refused the last decision on this item, and offers what may be done about it.
   * @param {Refusal} refusal
   */
  explain({ problem, decision, item }) {
    if (problem.code === "duplicate") return this.#askAboutDuplicate(`Not saved. ${problem.message}`);
    const keyed = problem.code === "conflict" && decision.values[mainField(item)];
    const yours = keyed ? ` You had keyed ${shown(mainField(item), keyed)}.` : "";
    /** @type {Command} */
    const anyway = ["Alt+X", "Leave out this one too", () => this.#leaveOut(decision.reason, true)];
    this.desk.stop(`Not saved. ${problem.message}${yours}`, problem.code === "last_copy" ? [anyway] : []);
  }

  /** @param {string} cause */
  #askAboutDuplicate(cause) {
    this.desk.stop(`${cause} Is this a duplicate?`, [
      ["Alt+X", "Leave out as a duplicate", () => this.#leaveOut(REASONS.duplicate)],
      ["Alt+K", "Count it too", () => this.confirm(true)],
    ]);
  }

  /** @param {string | undefined} reason */
  #leaveOut(reason, despiteDuplicate = false) {
    if (this.#isHeldUp()) return;
    this.#decide({
      verdict: "rejected",
      values: this.sheet.editedValues(),
      reason,
      despite_duplicate: despiteDuplicate,
    });
  }

  /** Stops the desk, and returns true, if no decision can be made now. */
  #isHeldUp() {
    const cause =
      this.desk.closed ??
      (outbox.isStalled() && "Your last decision is not saved yet. This one can follow when it is.");
    if (cause) this.desk.stop(cause);
    return Boolean(cause);
  }

  /** Stops the desk, and returns true, if the item has a picture that is not on the screen. */
  #lacksPicture() {
    const { picture } = this.sheet;
    if (picture === "failed") {
      this.sheet.load();
      this.desk.stop("The picture did not load, so this check cannot be confirmed. It is being tried again.");
    } else if (picture === "loading") {
      this.desk.stop("The picture has not loaded yet, so this check cannot be confirmed.");
    }
    return picture === "failed" || picture === "loading";
  }

  /** @param {Api.Decision} decision */
  #decide(decision) {
    outbox.decide(this.sheet.item, decision, this.sheet.typed);
    this.sheet.page?.close();
    this.desk.showNext();
  }
}
