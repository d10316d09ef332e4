// The review desk: which item is open, and the keys that lead from one to another.
// A key always goes to what is on the screen, because the screen changes within the key press that changes it.

import { Decider } from "./decider.js";
import { fill } from "./dom.js";
import { historyEntries } from "./history.js";
import { Problem, pause } from "./http.js";
import { Keyboard } from "./keyboard.js";
import * as outbox from "./outbox.js";
import { Panel } from "./panel.js";
import { PayerField } from "./payer.js";
import { Queue } from "./queue.js";
import { call, fetchItem } from "./session.js";
import { Sheet } from "./sheet.js";
import { counted } from "./words.js";

/** @import { Refusal } from "./outbox.js" */

export class Desk {
  /** @type {Sheet | null} */
  sheet = null;
  /**
   * Why nothing can be decided here, if the batch is closed.
   * @type {string | null}
   */
  closed = null;
  /** Whether Enter waits for the server. What is typed meanwhile is for the next check. */
  #isHolding = false;
  #hasEarlyEnter = false;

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
    const onStrayText = () => this.panel.prompt.isOpen || this.#isHolding || this.#focus();
    this.keyboard = new Keyboard(() => this.#offered, onStrayText, signal);
    outbox.changes.addEventListener("change", () => this.#drawHistory(), { signal });
    addEventListener("pagehide", () => this.sheet?.isEdited && outbox.keepDraft(this.sheet.item, this.sheet.typed), {
      signal,
    });
    outbox.changes.addEventListener("answer", () => this.#bringBackRefused(), { signal });
  }

  /**
   * Shows a sheet, or else the place for the next one.
   * @param {Sheet | null} sheet
   */
  show(sheet) {
    const { early } = this.panel;
    const typedEarly = early.isConnected ? early.value : "";
    const hasEarlyEnter = this.#hasEarlyEnter;
    this.sheet = sheet;
    this.#hasEarlyEnter &&= !sheet;
    this.panel.show(sheet, this.#buttons);
    if (!sheet) early.value = typedEarly;
    const draft = sheet && outbox.takeDraft(sheet.item);
    if (sheet && draft) sheet.typed = draft;
    this.#drawHistory();
    this.#focus(sheet?.start);
    scrollTo(0, 0);
    if (sheet?.refusal) {
      outbox.forget(sheet.item.id);
      new Decider(this, sheet).explain(sheet.refusal);
      sheet.refusal = null;
    } else if (sheet && typedEarly) {
      sheet.main.set(typedEarly);
      if (hasEarlyEnter) this.stop("You pressed Enter before this check was shown. Look at it, and confirm it again.");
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
   * @param {{field?: {select: () => void}, more?: Child}} options
   */
  stop(text, choices = [], { field = this.sheet?.active, more } = {}) {
    const back = () => (field ? field.select() : this.#focus());
    this.panel.prompt.open(text, [["Esc", "Go back", back], ...choices], more);
  }

  /**
   * Stops the desk until the server answers again, if that is what it waits for.
   * @param {string} text
   */
  async stopForNow(text, mayPass = true) {
    this.stop(text);
    const { prompt } = this.panel;
    const isShown = (/** @type {Command[]} */ choices) => prompt.isOpen && prompt.choices === choices;
    for (const { choices } = prompt; mayPass && isShown(choices) && !this.queue.signal.aborted; await pause(0.5)) {
      const isAnswered = await this.sheet?.preview.arrived().then(
        () => true,
        () => false,
      );
      if (isAnswered && !outbox.isStalled() && isShown(choices)) this.sheet?.active.select();
    }
  }

  /**
   * Waits for the server, and keeps the keys of that time for the next check. They are dropped if this one stays.
   * @param {Promise<void>} answered
   * @param {() => void} goOn
   * @param {(error: unknown) => void} fail
   */
  async holdKeysFor(answered, goOn, fail) {
    const { sheet, panel } = this;
    this.#isHolding = true;
    panel.catchKeys();
    const next = await answered.then(
      () => goOn,
      (error) => () => fail(error),
    );
    this.#isHolding = false;
    if (this.sheet !== sheet || this.queue.signal.aborted) return;
    next();
    if (this.sheet !== sheet || this.#isHolding) return;
    this.#hasEarlyEnter = false;
    panel.dropKeys();
  }

  /** @param {Sheet} sheet */
  skip({ item, isVisit }) {
    outbox.forget(item.id);
    if (!isVisit) this.queue.skipped.push(item.id);
    this.showNext();
  }

  /**
   * Returns a sheet for an item whose decision the server refused, with what was typed on it.
   * @param {Refusal} refusal
   */
  sheetFor(refusal) {
    const sheet = new Sheet(refusal.item);
    refusal.shownAt = this.queue.name;
    sheet.refusal = refusal;
    sheet.typed = refusal.typed;
    sheet.overrules = refusal.problem.code === "conflict";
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
      ["Alt+S", this.single ? "Back" : "Skip", () => this.skip(sheet)],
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
    /** @type {Command} */
    const earlyEnter = ["Enter", "", () => this.#noteEarlyEnter()];
    if (this.#isHolding) return [earlyEnter, ["Tab", "", () => {}]];
    /** @type {Command[]} */
    const whileKeying = [
      ["Esc", "", () => this.#focus()],
      earlyEnter,
      ["ArrowDown", "", () => sheet?.active.step(1)],
      ["ArrowUp", "", () => sheet?.active.step(-1)],
      ["Alt+W", "", () => sheet?.field("payer_id")?.select()],
      ["Alt+A", "", () => sheet?.fields.find((field) => field instanceof PayerField)?.add()],
      ["Alt+N", "", () => sheet?.split()],
      ["Alt+I", "", () => sheet?.invoices.enter()],
      ["Alt+O", "", () => sheet?.invoices.takeNextOffer()],
      ["Alt+B", "", () => sheet?.field("payer_id") && sheet.sides.addBack()],
    ];
    return [
      ...this.#buttons,
      ["PageUp", "", () => this.#browse(-1)],
      ["PageDown", "", () => this.#browse(1)],
      ...(panel.ending ? [] : whileKeying),
    ];
  }

  /** What was typed before it is kept, and anything after it is not. */
  #noteEarlyEnter() {
    this.#hasEarlyEnter = this.panel.early.readOnly = Boolean(this.panel.early.value);
  }

  #focus(field = this.sheet?.main) {
    if (field) field.select();
    else if (!this.panel.ending) this.panel.early.focus();
  }

  /** Undoes the decision on the open item if it has one, or else the last one that was made in this batch. */
  #undo() {
    const { sheet } = this;
    const isDecided = sheet?.item.reviewed_by || sheet?.isVisit || this.single;
    const steps = outbox
      .stepsInForce()
      .filter(({ item }) => (isDecided ? item.id === sheet?.item.id : item.batch_id === (this.batch ?? item.batch_id)));
    const step = steps.at(-1);
    if (sheet?.item.reviewed_by && step?.version !== sheet.version) return this.#undoStored(sheet);
    if (!step) return this.panel.ending || this.stop("There is nothing to undo.");
    const reopened = new Sheet(outbox.undo(step, this.queue.name));
    reopened.typed = step.typed;
    this.#turnTo(reopened);
  }

  /**
   * Undoes a decision that was not made in this tab.
   * @param {Sheet} sheet
   */
  #undoStored({ item, version }) {
    const undone = async () => {
      await outbox.flushed();
      this.show(new Sheet(await call("POST", `v1/items/${item.id}/undo`, { version, desk: this.queue.name })));
    };
    this.holdKeysFor(
      undone(),
      () => {},
      (error) => this.stop(`Not undone. ${Problem.from(error).message}`),
    );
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
    if (this.sheet) return this.#giveWayIfTaken(this.sheet);
    const next = this.queue.next();
    if (next) this.show(next);
    else if (problem) this.#showEnd(problem.message);
    else if (!isSpent || outbox.unsent().length) return;
    else if (this.single) location.hash = `#/batch/${this.batch}`;
    else this.#showEnd(waiting ? `${counted(waiting, "item")} skipped, or open at another desk` : "Nothing is waiting");
  }

  /**
   * A desk that has run out of items may take one that this desk has only loaded ahead.
   * @param {Sheet} sheet
   */
  #giveWayIfTaken(sheet) {
    if (
      this.single ||
      sheet.isVisit ||
      this.queue.taken !== sheet.item.id ||
      this.panel.prompt.isOpen ||
      this.#isHolding
    )
      return;
    this.queue.taken = null;
    this.stop("Another desk has this check open.", [["Alt+S", "Leave it to them", () => this.skip(sheet)]]);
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
export async function itemView(view, id, signal, cause) {
  await outbox.flushed();
  const item = await fetchItem(id);
  /** @type {Api.Batch} */
  const { closed_by } = await call("GET", `v1/batches/${item.batch_id}?limit=0`);
  if (signal.aborted) return;
  const desk = new Desk(view, item.batch_id, true, signal);
  const refusal = outbox.refused.get(id);
  desk.closed = closed_by && `${closed_by} closed this batch. Reopen it to change it.`;
  desk.show(refusal ? desk.sheetFor(refusal) : new Sheet(item, cause));
}
