// The way from a key press to a decision on the open item, with every question that may stop it.

import { html, instead } from "./dom.js";
import { Problem } from "./http.js";
import * as outbox from "./outbox.js";
import { schema } from "./schema.js";
import { grouped, outcomeOf } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @import { Refusal } from "./outbox.js" */
/** @import { Sheet } from "./sheet.js" */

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
    const answer = sheet.preview.current;
    if (this.#isHeldUp() || this.#lacksPicture()) return;
    if (!answer) {
      /** @param {unknown} error */
      const fail = (error) =>
        desk.stopForNow(`Not confirmed. ${Problem.from(error).message}`, Problem.from(error).mayPass);
      return desk.holdKeysFor(sheet.preview.arrived(), () => this.confirm(despiteDuplicate), fail);
    }
    if (answer.mistake) return sheet.complain(answer.mistake);
    const question = [...this.#overruling, ...answer.questions].find(({ text }) => !sheet.answered.has(text));
    if (question) return this.#ask(question, () => this.confirm(despiteDuplicate));
    if (sheet.item.group === "duplicates" && !despiteDuplicate)
      return this.#askAboutDuplicate(sheet.item.notes.duplicate);
    const { values, splits, applied, despite } = answer;
    this.#decide({ verdict: "confirmed", values, splits, applied, despite, despite_duplicate: despiteDuplicate });
  }

  /**
   * The question to answer first if another decision came between.
   * @returns {Api.Question[]}
   */
  get #overruling() {
    const { item, overrules } = this.sheet;
    const text = `${item.reviewed_by} has decided this: ${outcomeOf(item)}. Overrule that?`;
    return overrules && item.reviewed_by ? [{ text, way_on: "Overrule it", amounts: {} }] : [];
  }

  /**
   * Enter is no answer, so that a habit decides nothing.
   * @param {Api.Question} question
   * @param {() => void} goOn
   */
  #ask({ text, field, amounts, way_on }, goOn) {
    const { desk, sheet } = this;
    /** @type {(amount: string) => () => void} */
    const taking = (amount) => () => {
      sheet.main.set(amount);
      goOn();
    };
    const keep = () => {
      sheet.answered.add(text);
      goOn();
    };
    /** @type {Command[]} */
    const choices = Object.entries(amounts).map(([amount, where], at) => [
      `Alt+${"FGH"[at]}`,
      `${grouped(amount)} (${where})`,
      taking(amount),
    ]);
    choices.push(["Alt+K", way_on, keep], ["Alt+X", "Leave out", () => this.askWhy()]);
    if (sheet.item.state !== "waiting") choices.push(["Alt+S", "Leave it as it is", () => desk.skip(sheet)]);
    const place = field === "applied" ? sheet.invoices.rows[0].invoice : (sheet.field(field ?? "") ?? sheet.main);
    desk.stop(text, choices, { field: place });
  }

  /** Asks why the item is left out. Enter takes the reason that its flags suggest. */
  askWhy(isTypingOwn = false) {
    const { flags, obstacles } = this.sheet.item;
    const likely = [...flags, ...obstacles].map((code) => schema.causes[code].leave_out_as).find(Boolean);
    /** @type {(key: string, reason: string) => Command} */
    const choice = (key, reason) => [key, reason, () => this.#leaveOut(reason)];
    const choices = schema.leave_out_as.map((reason, at) => choice(String(at + 1), reason));
    const ownKey = String(choices.length + 1);
    if (likely) choices.push(choice("Enter", likely));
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
    const theirs = problem.code === "conflict" && item.reviewed_by ? ` It is now: ${outcomeOf(item)}.` : "";
    /** @type {Command} */
    const anyway = ["Alt+X", "Leave out this one too", () => this.#leaveOut(decision.reason, true)];
    this.desk.stop(`Not saved. ${problem.message}${theirs}`, problem.code === "last_copy" ? [anyway] : []);
  }

  /** @param {string} cause */
  #askAboutDuplicate(cause) {
    this.desk.stop(`${cause} Is this a duplicate?`, [
      ["Alt+X", "Leave out as a duplicate", () => this.#leaveOut(schema.causes.duplicate.leave_out_as)],
      ["Alt+K", "Count it too", () => this.confirm(true)],
    ]);
  }

  /** @param {string | null | undefined} reason */
  #leaveOut(reason, despiteDuplicate = false) {
    if (this.#isHeldUp()) return;
    const overruling = this.#overruling.find(({ text }) => !this.sheet.answered.has(text));
    if (overruling) return this.#ask(overruling, () => this.#leaveOut(reason, despiteDuplicate));
    this.#decide({
      verdict: "rejected",
      values: this.sheet.editedValues,
      reason,
      despite_duplicate: despiteDuplicate,
    });
  }

  /** Stops the desk, and returns true, if no decision can be made now. */
  #isHeldUp() {
    const { desk, sheet } = this;
    const cause =
      desk.closed ??
      (sheet.item.sent_in && `It was sent in the cash letter ${sheet.item.sent_in}, and cannot be changed.`);
    if (cause) desk.stop(cause);
    else if (outbox.isStalled())
      desk.stopForNow("Your last decision is not saved yet. This one can follow when it is.");
    return Boolean(cause) || outbox.isStalled();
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
    outbox.decide({ ...this.sheet.item, version: this.sheet.version }, decision, this.sheet.typed);
    this.sheet.page?.close();
    this.desk.showNext();
  }
}
