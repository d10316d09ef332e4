// The review desk: one item after another, by keyboard alone.
// A key always goes to what is on the screen, because the screen changes within the key press that changes it.

import { fill, html } from "./dom.js";
import { historyEntries } from "./history.js";
import { Line } from "./line.js";
import * as outbox from "./outbox.js";
import { keyButton, keyOf, Prompt } from "./prompt.js";
import { call } from "./session.js";
import { Sheet } from "./sheet.js";
import { counted, mainField, shown } from "./words.js";

const REASONS = {
  duplicate: "Duplicate",
  not_a_check: "Not a check",
  void: "Void or unsigned",
  poor_image: "To be scanned again",
};
const SAME_REASON = { unsigned: "void", overlapping: "poor_image", obscured: "poor_image" };

class Desk {
  sheet = null;
  prompt = new Prompt();
  /** Takes the keys that come before the next item does. */
  early = html("input", { "aria-label": "Amount", inputmode: "decimal", autocomplete: "off" });
  pictures = html("div", { class: "stand" });
  count = html("p", { class: "count" });
  history = html("ol", { class: "history", "aria-label": "Your decisions, the last first" });
  panel = html("section", { class: "panel keying" });
  buttons = html("div", { class: "buttons" });

  /** With `single`, it goes back to the batch after one decision. */
  constructor(view, batch, single, signal) {
    Object.assign(this, { batch, single });
    this.line = new Line({ batch, single, signal, showing: () => this.sheet, onChange: () => this.#lineChanged() });
    fill(view, this.panel, html("section", { class: "side" }, this.pictures, this.count, this.history));
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
    this.panel.addEventListener(
      "focusin",
      (event) => this.prompt.element.contains(event.target) || this.prompt.close(),
    );
    outbox.changes.addEventListener("change", () => this.#drawHistory(), { signal });
    outbox.changes.addEventListener("answer", () => this.#answered(), { signal });
  }

  /** Shows a sheet, or else the place for the next one. */
  show(sheet) {
    const early = this.early.isConnected ? this.early.value : "";
    const wasStopped = early && this.prompt.isOpen;
    [this.sheet, this.early.value, this.isAtEnd] = [sheet, "", false];
    this.prompt.close();
    if (sheet) fill(this.panel, sheet.heading, sheet.first, this.prompt.element, this.buttons, sheet.rest);
    else
      fill(
        this.panel,
        html("h1", {}, "Loading…"),
        html("div", { class: "field main" }, this.early),
        this.prompt.element,
        this.buttons,
      );
    fill(this.pictures, sheet?.pictures);
    this.#drawButtons();
    this.#drawHistory();
    this.#focus();
    if (sheet?.refusal) this.#explainRefusal(sheet);
    else if (sheet && early) {
      sheet.main.set(early);
      if (wasStopped) this.#stop("You pressed Enter before this check was shown. Look at it, and confirm it again.");
    }
    this.line.refill();
  }

  #focus() {
    if (this.sheet) this.sheet.main.select();
    else if (!this.isAtEnd) this.early.focus();
  }

  get #commands() {
    const { sheet } = this;
    const redraw = (change) => () => (Object.assign(sheet, change()), sheet.drawWhole(), sheet.active.input.focus());
    return [
      sheet && ["Enter", "Confirm", () => this.#confirm()],
      sheet && ["Alt+X", "Leave out", () => this.#askWhy()],
      sheet && ["Alt+S", this.single ? "Back" : "Skip", () => this.#skip()],
      ["Alt+U", "Undo", () => this.#undo()],
      sheet?.item.width && ["Alt+P", "Page", redraw(() => ({ showsPage: !sheet.showsPage }))],
      sheet?.item.width && ["Alt+R", "Rotate", redraw(() => ({ quarters: sheet.quarters + 1 }))],
    ].filter(Boolean);
  }

  get #moves() {
    return [
      ["Esc", "", () => this.#focus()],
      ["Enter", "", () => this.#stop("The next check is not here yet.")],
      ["ArrowDown", "", () => this.sheet?.active.step(1)],
      ["ArrowUp", "", () => this.sheet?.active.step(-1)],
      ["Alt+W", "", () => this.sheet?.field("payer_id")?.select()],
      ["Alt+N", "", () => this.sheet?.split()],
      ["Alt+B", "", () => this.sheet?.field("payer_id") && this.sheet.sides.addBack()],
      ["PageUp", "", () => this.#browse(-1)],
      ["PageDown", "", () => this.#browse(1)],
    ];
  }

  #onKey(event) {
    const [key, { target }] = [keyOf(event), event];
    if (!key || target.closest("dialog, header") || (key === "Enter" && target.closest("a, button"))) return;
    if (target.matches(".prompt input") && key !== "Esc") return;
    if (target.matches(".splits input, [list]") && key.startsWith("Arrow")) return; // they choose among the funds
    const offered = this.prompt.isOpen
      ? this.prompt.choices
      : [...this.#commands, ...(this.isAtEnd ? this.#moves.slice(-2) : this.#moves)];
    const action = offered.find(([each]) => each === key)?.[2];
    if (action) {
      event.preventDefault();
      if (!event.repeat) action(); // a key held down must not confirm one check after another
    } else if (key.length === 1 && !this.prompt.isOpen && !target.matches("input")) {
      this.#focus(); // after a click beside the fields
    }
  }

  #stop(text, choices = [], field = this.sheet?.active, more = null) {
    this.prompt.open(text, [["Esc", "Go back", () => (field ? field.select() : this.#focus())], ...choices], more);
  }

  #confirm(despiteDuplicate = false) {
    const { sheet } = this;
    const values = sheet.confirmedValues();
    const splits = values && sheet.confirmedSplits(values.amount);
    if (!splits || this.#isHeldUp()) return;
    if (sheet.picture === "failed") {
      sheet.load();
      return this.#stop("The picture did not load, so this check cannot be confirmed. It is being tried again.");
    }
    if (sheet.picture === "loading")
      return this.#stop("The picture has not loaded yet, so this check cannot be confirmed.");
    const question = sheet.openQuestion();
    if (question) {
      const keep = () => (sheet.answered.add(question.text), this.#confirm(despiteDuplicate));
      return this.#stop(
        question.text,
        [
          ["Alt+K", "Keep it", keep],
          ["Alt+X", "Leave out", () => this.#askWhy()],
        ],
        question.field ?? sheet.main,
      );
    }
    if (sheet.item.group === "duplicates" && !despiteDuplicate)
      return this.#askAboutDuplicate(sheet.item.notes.duplicate);
    this.#decide({ verdict: "confirmed", values, splits, despite_duplicate: despiteDuplicate });
  }

  #askAboutDuplicate(cause) {
    const choices = [
      ["Alt+X", "Leave out as a duplicate", () => this.#leaveOut(REASONS.duplicate)],
      ["Alt+K", "Count it too", () => this.#confirm(true)],
    ];
    this.#stop(`${cause} Is this a duplicate?`, choices);
  }

  #askWhy() {
    const { flags, state } = this.sheet.item;
    const likely =
      state === "failed"
        ? "poor_image"
        : flags.map((flag) => SAME_REASON[flag] ?? flag).find((flag) => flag in REASONS);
    const choices = Object.values(REASONS).map((reason, at) => [String(at + 1), reason, () => this.#leaveOut(reason)]);
    const own = html("input", {
      "aria-label": "Another reason",
      placeholder: "Another reason",
      maxlength: 200,
      required: true,
    });
    const more = html(
      "form",
      { class: "line", onsubmit: (event) => (event.preventDefault(), this.#leaveOut(own.value)) },
      own,
      html("button", {}, "Leave out for this reason"),
    );
    if (likely) choices.push(["Enter", REASONS[likely], () => this.#leaveOut(REASONS[likely])]);
    this.#stop(
      "Why is it left out?",
      [...choices, ["5", "Another reason", () => (this.#askWhy(), this.prompt.element.querySelector("input").focus())]],
      undefined,
      more,
    );
  }

  #leaveOut(reason, despiteDuplicate = false) {
    if (!this.#isHeldUp())
      this.#decide({
        verdict: "rejected",
        values: this.sheet.editedValues(),
        reason,
        despite_duplicate: despiteDuplicate,
      });
  }

  #isHeldUp() {
    const cause =
      this.closed ?? (outbox.isStalled() && "Your last decision is not saved yet. This one can follow when it is.");
    if (cause) this.#stop(cause);
    return Boolean(cause);
  }

  #decide(decision) {
    outbox.decide(this.sheet.item, decision, this.sheet.typed);
    this.sheet.page?.close();
    this.show(this.line.next());
  }

  #skip() {
    const { id } = this.sheet.item;
    outbox.forget(id);
    if (!this.sheet.isVisit) this.line.skipped.push(id);
    this.show(this.line.next());
  }

  #undo() {
    const step = outbox.standingSteps().at(-1);
    if (step) this.#turnTo(Object.assign(new Sheet(outbox.undo(step, this.line.name)), { typed: step.typed }));
    else if (!this.isAtEnd) this.#stop("There is nothing to undo.");
  }

  /** Steps through the decided items, and changes none of them. */
  #browse(by) {
    const ids = [...new Set(outbox.standingSteps().map(({ item }) => item.id))];
    const at = (this.sheet?.isVisit ? ids.indexOf(this.sheet.item.id) : ids.length) + by;
    if (ids[at]) this.#visit(ids[at]);
    else if (by > 0 && this.sheet?.isVisit) this.show(this.line.next());
  }

  #visit(id) {
    if (id === this.sheet?.item.id) return this.#focus();
    this.#turnTo(this.line.remove(id) ?? Object.assign(new Sheet(outbox.latest.get(id)), { isVisit: true }));
  }

  /** Shows a sheet out of turn. The one that was being keyed comes back after it. */
  #turnTo(sheet) {
    const { sheet: open } = this;
    if (open && !(open.isVisit && !Object.keys(open.typed).length)) this.line.putBack(open);
    this.line.remove(sheet.item.id);
    this.show(sheet);
  }

  /** A refused item comes next, and never in the place of another that is being keyed. */
  #answered() {
    for (const refusal of outbox.refused.values()) {
      if (refusal.desk === this || (this.single && refusal.item.batch_id !== this.batch)) continue;
      const sheet = this.returned(refusal);
      if (this.sheet && this.sheet.item.id !== sheet.item.id) this.line.putBack(sheet);
      else this.show(sheet);
    }
    this.line.refill();
  }

  returned(refusal) {
    refusal.desk = this;
    return Object.assign(new Sheet(refusal.item), {
      refusal,
      typed: refusal.problem.code === "conflict" ? {} : refusal.typed,
    });
  }

  #explainRefusal(sheet) {
    const { problem, decision, item } = sheet.refusal;
    sheet.refusal = null;
    outbox.forget(item.id);
    if (problem.code === "duplicate") return this.#askAboutDuplicate(`Not saved. ${problem.message}`);
    const anyway = problem.code === "last_copy" && [
      "Alt+X",
      "Leave out this one too",
      () => this.#leaveOut(decision.reason, true),
    ];
    const keyed = problem.code === "conflict" && decision.values[mainField(item)];
    this.#stop(
      `Not saved. ${problem.message}${keyed ? ` You had keyed ${shown(mainField(item), keyed)}.` : ""}`,
      [anyway].filter(Boolean),
    );
  }

  #lineChanged() {
    const { waiting, isSpent, problem } = this.line;
    this.count.textContent = waiting && !this.single ? `${waiting.toLocaleString("en")} to review` : "";
    if (this.sheet) return;
    const next = this.line.next();
    if (next) this.show(next);
    else if (problem) this.#showEnd(problem.message);
    else if (!isSpent || outbox.unsent().length) return;
    else if (this.single) location.hash = `#/batch/${this.batch}`;
    else this.#showEnd(waiting ? `${counted(waiting, "item")} skipped, or open at another desk` : "Nothing is waiting");
  }

  #showEnd(words) {
    if (this.isAtEnd === words) return;
    this.isAtEnd = words;
    this.prompt.close();
    const again = () => ((this.line.skipped = []), this.show(null));
    const onward = html(
      "a",
      { class: "button primary", href: this.batch ? `#/batch/${this.batch}` : "#/" },
      this.batch ? "See the total" : "See the batches",
    );
    fill(
      this.panel,
      html(
        "div",
        { class: "empty" },
        html("h1", {}, words),
        html("div", { class: "line" }, onward, html("button", { onclick: again }, "Look again"), this.buttons),
      ),
    );
    onward.focus();
  }

  #drawButtons() {
    fill(
      this.buttons,
      this.#commands.map((command) => keyButton(command, { class: command[0] === "Enter" && "primary", tabindex: -1 })),
    );
  }

  #drawHistory() {
    const entries = historyEntries(this.sheet?.item.id, (id) => this.#visit(id));
    fill(this.history, entries);
  }
}

export function reviewView(view, batch, signal) {
  new Desk(view, batch || null, false, signal).show(null);
}

export async function itemView(view, id, signal, field) {
  await outbox.flushed();
  const item = await call("GET", `v1/items/${id}`);
  const { closed_by } = await call("GET", `v1/batches/${item.batch_id}?limit=0`);
  if (signal.aborted) return;
  const desk = new Desk(view, item.batch_id, true, signal);
  desk.closed = closed_by && `${closed_by} closed this batch. Reopen it to change it.`;
  desk.show(outbox.refused.has(id) ? desk.returned(outbox.refused.get(id)) : new Sheet(item, field));
}
