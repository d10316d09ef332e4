// The review desk: which item is open, and the keys that lead from one to another.
// A key always goes to what is on the screen, because the screen changes within the key press that changes it.

import { Decider } from "./decider.js";
import { fill } from "./dom.js";
import { historyEntries } from "./history.js";
import { Keyboard } from "./keyboard.js";
import * as outbox from "./outbox.js";
import { Panel } from "./panel.js";
import { Queue } from "./queue.js";
import { call, fetchItem } from "./session.js";
import { Sheet } from "./sheet.js";
import { counted } from "./words.js";

/** @import { Field } from "./field.js" */
/** @import { Refusal } from "./outbox.js" */

export class Desk {
  /** @type {Sheet | null} */
  sheet = null;
  /**
   * Why nothing can be decided here, if the batch is closed.
   * @type {string | null}
   */
  closed = null;

  /**
   * @param {HTMLElement} view
   * @param {string | null} batch
   * @param {boolean} single Whether it goes back to the batch after one decision
   * @param {AbortSignal} signal
   */
  constructor(view, batch, single, signal) {
    this.batch = batch;
    this.single = single;
    this.panel = new Panel(view);
    this.queue = new Queue({ batch, single, signal, showing: () => this.sheet, onChange: () => this.#queueChanged() });
    const onStrayText = () => this.panel.prompt.isOpen || this.#focus();
    this.keyboard = new Keyboard(() => this.#offered, onStrayText, signal);
    outbox.changes.addEventListener("change", () => this.#drawHistory(), { signal });
    outbox.changes.addEventListener("answer", () => this.#bringBackRefused(), { signal });
  }

  /**
   * Shows a sheet, or else the place for the next one.
   * @param {Sheet | null} sheet
   */
  show(sheet) {
    const { early, prompt } = this.panel;
    const typedEarly = early.isConnected ? early.value : "";
    const wasStopped = prompt.isOpen;
    this.sheet = sheet;
    this.panel.show(sheet, this.#buttons);
    this.#drawHistory();
    this.#focus();
    if (sheet?.refusal) {
      outbox.forget(sheet.item.id);
      new Decider(this, sheet).explain(sheet.refusal);
      sheet.refusal = null;
    } else if (sheet && typedEarly) {
      sheet.main.set(typedEarly);
      if (wasStopped) this.stop("You pressed Enter before this check was shown. Look at it, and confirm it again.");
    }
    this.queue.refill();
  }

  showNext() {
    this.show(this.queue.next());
  }

  /**
   * Stops the desk with a question. Esc goes back to `field`, and `more` is shown below the choices.
   * @param {string} text
   * @param {Command[]} choices
   * @param {{field?: Field, more?: Child}} options
   */
  stop(text, choices = [], { field = this.sheet?.active, more } = {}) {
    const back = () => (field ? field.select() : this.#focus());
    this.panel.prompt.open(text, [["Esc", "Go back", back], ...choices], more);
  }

  /**
   * Returns a sheet for an item whose decision the server refused, with what was typed on it.
   * @param {Refusal} refusal
   */
  sheetFor(refusal) {
    const sheet = new Sheet(refusal.item);
    refusal.shownAt = this.queue.name;
    sheet.refusal = refusal;
    if (refusal.problem.code !== "conflict") sheet.typed = refusal.typed;
    return sheet;
  }

  /**
   * The commands that have a button.
   * @returns {Command[]}
   */
  get #buttons() {
    const { sheet } = this;
    /** @type {Command} */
    const undo = ["Alt+U", "Undo", () => this.#undo()];
    if (!sheet) return [undo];
    const decider = new Decider(this, sheet);
    /** @type {Command[]} */
    const aboutThePicture = [
      ["Alt+P", "Page", () => sheet.togglePage()],
      ["Alt+R", "Rotate", () => sheet.rotate()],
    ];
    return [
      ["Enter", "Confirm", () => decider.confirm()],
      ["Alt+X", "Leave out", () => decider.askWhy()],
      ["Alt+S", this.single ? "Back" : "Skip", () => this.#skip(sheet)],
      undo,
      ...(sheet.item.width ? aboutThePicture : []),
    ];
  }

  /**
   * All commands that a key may run now. Of two with one key the first is run.
   * @returns {Command[]}
   */
  get #offered() {
    const { sheet, panel } = this;
    if (panel.prompt.isOpen) return panel.prompt.choices;
    /** @type {Command[]} */
    const whileKeying = [
      ["Esc", "", () => this.#focus()],
      ["Enter", "", () => this.stop("The next check is not here yet.")],
      ["ArrowDown", "", () => sheet?.active.step(1)],
      ["ArrowUp", "", () => sheet?.active.step(-1)],
      ["Alt+W", "", () => sheet?.field("payer_id")?.select()],
      ["Alt+N", "", () => sheet?.split()],
      ["Alt+B", "", () => sheet?.field("payer_id") && sheet.sides.addBack()],
    ];
    return [
      ...this.#buttons,
      ["PageUp", "", () => this.#browse(-1)],
      ["PageDown", "", () => this.#browse(1)],
      ...(panel.ending ? [] : whileKeying),
    ];
  }

  #focus() {
    if (this.sheet) this.sheet.main.select();
    else if (!this.panel.ending) this.panel.early.focus();
  }

  /** @param {Sheet} sheet */
  #skip({ item, isVisit }) {
    outbox.forget(item.id);
    if (!isVisit) this.queue.skipped.push(item.id);
    this.showNext();
  }

  #undo() {
    const step = outbox.stepsInForce().at(-1);
    if (!step) return this.panel.ending || this.stop("There is nothing to undo.");
    const sheet = new Sheet(outbox.undo(step, this.queue.name));
    sheet.typed = step.typed;
    this.#turnTo(sheet);
  }

  /**
   * Steps through the decided items, and changes none of them.
   * @param {number} by
   */
  #browse(by) {
    const ids = [...new Set(outbox.stepsInForce().map(({ item }) => item.id))];
    const at = (this.sheet?.isVisit ? ids.indexOf(this.sheet.item.id) : ids.length) + by;
    if (ids[at]) this.#visit(ids[at]);
    else if (by > 0 && this.sheet?.isVisit) this.showNext();
  }

  /** @param {string} id */
  #visit(id) {
    const item = outbox.latest.get(id);
    if (!item || id === this.sheet?.item.id) return this.#focus();
    this.#turnTo(this.queue.remove(id) ?? Object.assign(new Sheet(item), { isVisit: true }));
  }

  /**
   * Shows a sheet out of turn. The one that was being keyed comes back after it.
   * @param {Sheet} sheet
   */
  #turnTo(sheet) {
    const { sheet: open } = this;
    if (open && (!open.isVisit || open.isEdited)) this.queue.putBack(open);
    this.queue.remove(sheet.item.id);
    this.show(sheet);
  }

  /** A refused item comes next, and never in the place of another that is being keyed. */
  #bringBackRefused() {
    for (const refusal of outbox.refused.values()) {
      if (refusal.shownAt === this.queue.name || (this.single && refusal.item.batch_id !== this.batch)) continue;
      const sheet = this.sheetFor(refusal);
      if (this.sheet && this.sheet.item.id !== sheet.item.id) this.queue.putBack(sheet);
      else this.show(sheet);
    }
    this.queue.refill();
  }

  #queueChanged() {
    const { waiting, isSpent, problem } = this.queue;
    this.panel.count.textContent = waiting && !this.single ? `${waiting.toLocaleString("en")} to review` : "";
    if (this.sheet) return;
    const next = this.queue.next();
    if (next) this.show(next);
    else if (problem) this.#showEnd(problem.message);
    else if (!isSpent || outbox.unsent().length) return;
    else if (this.single) location.hash = `#/batch/${this.batch}`;
    else this.#showEnd(waiting ? `${counted(waiting, "item")} skipped, or open at another desk` : "Nothing is waiting");
  }

  /** @param {string} words */
  #showEnd(words) {
    this.panel.showEnd(words, this.batch, () => {
      this.queue.skipped = [];
      this.show(null);
    });
  }

  #drawHistory() {
    const entries = historyEntries(this.sheet?.item.id, (id) => this.#visit(id));
    fill(this.panel.history, entries);
  }
}

/** @type {View} */
export async function reviewView(view, batch, signal) {
  new Desk(view, batch || null, false, signal).show(null);
}

/** @type {View} */
export async function itemView(view, id, signal, field) {
  await outbox.flushed();
  const item = await fetchItem(id);
  /** @type {Api.Batch} */
  const { closed_by } = await call("GET", `v1/batches/${item.batch_id}?limit=0`);
  if (signal.aborted) return;
  const desk = new Desk(view, item.batch_id, true, signal);
  const refusal = outbox.refused.get(id);
  desk.closed = closed_by && `${closed_by} closed this batch. Reopen it to change it.`;
  desk.show(refusal ? desk.sheetFor(refusal) : new Sheet(item, field));
}
