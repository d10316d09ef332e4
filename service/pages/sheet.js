// One item as it lies on the desk: its pictures and its fields. It is built, and its picture loaded, before its turn.

import { fill, html } from "./dom.js";
import { Field } from "./field.js";
import { Invoices } from "./invoices.js";
import { keyButton } from "./keyboard.js";
import { PayerField } from "./payer.js";
import { canvas, draw, loadPage, thumbnail, wholePage } from "./picture.js";
import { Preview } from "./preview.js";
import { schema } from "./schema.js";
import { fetchItem } from "./session.js";
import { Sides } from "./sides.js";
import { Splits } from "./splits.js";
import { badgesOf, mainField, notesOn, placeOf, stateName, when } from "./words.js";

/** @import { Refusal } from "./outbox.js" */

// What is corrected most often is fewest tabs away. Any other field follows in the record's order.
const FIRST_FIELDS = ["date", "payee", "payer", "check_number", "micr", "payer_id", "fund", "note"];

export class Sheet {
  quarters = 0;
  showsPage = false;
  /**
   * The questions that were answered since the last edit.
   * @type {Set<string>}
   */
  answered = new Set();
  /** Whether it was decided before, and is only looked at again. */
  isVisit = false;
  /** Whether someone else decided it while the clerk was keying it. */
  overrules = false;
  /**
   * The decision on it that the server refused, until the clerk is told.
   * @type {Refusal | null}
   */
  refusal = null;
  /** @type {"none" | "loading" | "failed" | "ready"} */
  picture = "loading";

  /**
   * @param {Api.Item} item
   * @param {string} [cause] The obstacle that it is opened for, or else a field to look at
   */
  constructor(item, cause) {
    this.item = item;
    this.cause = cause;
    /** The version that the clerk has seen. `item` may come to have another's. */
    this.version = item.version;
    const main = mainField(item);
    const names = new Set([
      main,
      ...[...FIRST_FIELDS, ...Object.keys(item.values)].filter(
        (name) => name in item.values && schema.fields[name]?.on_desk,
      ),
    ]);
    const pointedAt = cause && (schema.causes[cause]?.field ?? cause);
    const doubted = [...item.in_doubt, pointedAt];
    const onEdit = () => {
      this.answered.clear();
      this.complain(null);
      this.preview.renew();
    };
    /** @param {Field} field */
    const onFocus = (field) => this.#activate(field);
    /** @type {Field[]} */
    this.fields = [...names].map(
      (name) => new (name === "payer_id" ? PayerField : Field)(item, name, { isMain: name === main, onEdit, onFocus }),
    );
    this.splits = new Splits(item.splits, onEdit);
    this.invoices = new Invoices(item, onEdit);
    this.sides = new Sides(item, (changed) => this.update(changed));
    this.main = this.active = this.fields[0];
    /** Where the cursor starts. */
    this.start = this.fields.find(({ name }) => name === pointedAt) ?? this.main;
    this.preview = new Preview(
      item.id,
      () => this.#typing,
      (answer) => this.#echo(answer),
    );
    this.asked = this.fields.filter((field) => field === this.main || doubted.includes(field.name));
    this.heading = html("div", { class: "heading" });
    this.alert = html("p", { class: "error", role: "alert" });
    this.first = html(
      "div",
      { class: "asked" },
      this.asked.map(({ element }) => element),
      this.invoices.element,
      this.alert,
    );
    this.rest = html(
      "div",
      { class: "others" },
      this.fields.filter((field) => !this.asked.includes(field)).map(({ element }) => element),
    );
    const split = keyButton(["Alt+N", "Split", () => this.split()], { tabindex: -1, class: "split" });
    this.field("fund")?.input.before(split);
    this.field("fund")?.element.after(this.splits.element);
    this.whole = canvas("The check");
    this.lack = html("p", { role: "status" });
    this.twin = html("figure", { class: "twin", hidden: true });
    this.pictures = html(
      "div",
      { class: "pictures" },
      html("figure", {}, this.lack, this.whole),
      this.twin,
      this.sides.element,
    );
    this.update(item);
    this.preview.renew();
    this.load();
  }

  /** @param {string} name */
  field(name) {
    return this.fields.find((field) => field.name === name);
  }

  split() {
    const fund = this.field("fund");
    if (!fund) return;
    const had = fund.input.value;
    if (had) fund.set("");
    this.splits.add(had);
  }

  /**
   * Shows how the item stands now, and leaves what was typed alone.
   * @param {Api.Item} item
   */
  update(item) {
    if (String(item.flags) !== String(this.item.flags)) this.preview.renew();
    this.item = item;
    const { record, history, duplicate_of } = item;
    /** @param {Api.Change} change */
    const past = ({ action, made_by, made_at }) => `${stateName(action) ?? "Undone"} by ${made_by}, ${when(made_at)}`;
    fill(
      this.heading,
      html("div", { class: "line" }, html("h1", { class: "clipped grows" }, placeOf(record.source)), badgesOf(item)),
      notesOn(item, this.cause).map(({ text, needsDecision }) =>
        html("p", { class: needsDecision ? "reason" : "remark" }, text),
      ),
      history.length && html("p", { class: "faint" }, history.slice(-3).map(past).join(" · ")),
    );
    this.sides.show(item);
    if (duplicate_of !== this.twinId) this.#showTwin(duplicate_of);
  }

  /** Loads and draws the picture. `picture` says how far it has got. */
  async load() {
    if (!this.item.width) return this.#pictureIs("none", "There is no picture of this item.");
    this.#pictureIs("loading", "Loading the picture…");
    try {
      this.page = await loadPage(this.item);
    } catch {
      const onclick = () => {
        this.load();
        this.main.select();
      };
      const again = html("button", { onclick }, "Load it again");
      return this.#pictureIs("failed", ["The picture did not load, so this check cannot be confirmed. ", again]);
    }
    for (const [name, target] of this.fields.flatMap(({ crops }) => [...crops])) {
      draw(target, this.page, this.item, { around: this.item.record.fields[name]?.polygon, margin: 0.3, longest: 900 });
    }
    this.drawWhole();
    this.#pictureIs("ready");
  }

  drawWhole() {
    const { item, quarters } = this;
    if (this.page)
      draw(this.whole, this.page, item, {
        around: this.showsPage ? wholePage(item) : null,
        quarters,
        outlined: true,
        marked: [...this.active.crops.keys()],
      });
  }

  togglePage() {
    this.showsPage = !this.showsPage;
    this.drawWhole();
    this.active.input.focus();
  }

  rotate() {
    this.quarters += 1;
    this.drawWhole();
    this.active.input.focus();
  }

  get isEdited() {
    return this.splits.isEdited || this.invoices.isEdited || this.fields.some((field) => field.isEdited);
  }

  /** @returns {Typed} */
  get typed() {
    const texts = this.fields.filter((field) => field.isEdited).map(({ name, input }) => [name, input.value]);
    return {
      texts: Object.fromEntries(texts),
      splits: this.splits.isEdited ? this.splits.typed : undefined,
      applied: this.invoices.isEdited ? this.invoices.typed : undefined,
    };
  }

  set typed({ texts, splits, applied }) {
    for (const field of this.fields) if (field.name in texts) field.set(texts[field.name]);
    if (splits) this.splits.typed = splits;
    if (applied) this.invoices.typed = applied;
    this.preview.renew();
  }

  /** The fields that the person was asked about or has changed, as nothing else counts as confirmed. */
  get #typing() {
    const vouched = this.fields.filter((field) => field.isEdited || this.asked.includes(field));
    return {
      texts: Object.fromEntries(vouched.map(({ name, input }) => [name, input.value])),
      edited: Object.keys(this.typed.texts),
      splits: this.splits.typed,
      applied: this.invoices.typed,
      cause: this.cause,
    };
  }

  /** The changed fields, which an item keeps when it is left out. The server drops those that are not sound. */
  get editedValues() {
    const plain = this.preview.current?.values ?? {};
    return Object.fromEntries(Object.entries(this.typed.texts).map(([name, text]) => [name, plain[name] ?? text]));
  }

  /**
   * The input keeps its text unselected, so that keys meant for the next check cannot make it valid by replacing it.
   * @param {Api.Preview["mistake"]} mistake
   */
  complain(mistake) {
    const ofRows = mistake?.field === "applied" ? this.invoices.rows[0].invoice : this.splits.rows[0]?.amount;
    const wrong = mistake && (this.field(mistake.field)?.input ?? ofRows);
    for (const { input } of this.fields) input.ariaInvalid = input === wrong ? "true" : null;
    this.alert.textContent = mistake?.text ?? "";
    wrong?.focus();
    wrong?.setSelectionRange(wrong.value.length, wrong.value.length);
  }

  /** @param {Api.Preview} answer */
  #echo({ echoes, application }) {
    this.invoices.show(application);
    for (const { name, echo } of this.fields) if (name in echoes) echo.textContent = echoes[name];
  }

  /** @param {Field} field */
  #activate(field) {
    if (this.active === field) return;
    this.active = field;
    this.drawWhole();
  }

  /**
   * @param {Sheet["picture"]} state
   * @param {Child} [words]
   */
  #pictureIs(state, words) {
    this.pictures.dataset.picture = this.picture = state;
    fill(this.lack, words);
  }

  /** @param {string | null} id */
  async #showTwin(id) {
    this.twinId = id;
    const twin = id && (await fetchItem(id).catch(() => null));
    if (id !== this.twinId) return;
    this.twin.hidden = !twin;
    if (twin)
      fill(
        this.twin,
        html(
          "figcaption",
          {},
          "Read before: ",
          html("a", { href: `#/batch/${twin.batch_id}`, tabindex: -1 }, placeOf(twin.record.source)),
        ),
        thumbnail(twin, "The check that was read before", 1000),
      );
  }
}
