// One item as it lies on the desk: its pictures and its fields. It is built, and its picture loaded, before its turn.

import { fill, html } from "./dom.js";
import { Field } from "./field.js";
import { keyButton } from "./keyboard.js";
import { PayerField } from "./payer.js";
import { canvas, draw, loadPage, thumbnail, wholePage } from "./picture.js";
import { fetchItem } from "./session.js";
import { Sides } from "./sides.js";
import { Splits } from "./splits.js";
import { Mistyped } from "./typed.js";
import { badgesOf, labelOf, mainField, notesOn, placeOf, shown, stateName, when } from "./words.js";

/** @import { Refusal } from "./outbox.js" */

/** @type {Record<string, string>} */
const FIELD_IN_DOUBT = {
  unexpected_payee: "payee",
  unexpected_payer: "payer",
  unsigned: "signature",
  stale_date: "date",
  post_dated: "date",
  bad_routing: "micr",
  foreign: "currency",
  incomplete_micr: "micr",
  no_payee: "payee",
  not_issued: "check_number",
  unmatched_payer: "payer_id",
};
// Keying what the check says does not settle these, so Enter alone does not confirm the check.
const TO_DECIDE_ON = ["void", "overlapping", "over_limit", "not_issued", "issue_mismatch"];
// What is corrected most often is fewest tabs away. Any other field follows in the record's order.
const FIRST_FIELDS = ["date", "payee", "payer", "check_number", "micr", "payer_id", "fund", "note"];
// These follow from other fields, or are evidence for the amount.
const DERIVED = ["routing", "account", "serial", "courtesy_amount", "legal_amount", "payer_name"];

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
  /**
   * The decision on it that the server refused, until the clerk is told.
   * @type {Refusal | null}
   */
  refusal = null;
  /** @type {"none" | "loading" | "failed" | "ready"} */
  picture = "loading";

  /**
   * `alsoAsked` names a field to vouch for, though the reader had no doubt of it.
   * @param {Api.Item} item
   * @param {string} [alsoAsked]
   */
  constructor(item, alsoAsked) {
    this.item = item;
    const main = mainField(item);
    const names = new Set([
      main,
      ...[...FIRST_FIELDS, ...Object.keys(item.values)].filter(
        (name) => name in item.values && !DERIVED.includes(name),
      ),
    ]);
    const doubted = item.record.reasons.map((reason) => FIELD_IN_DOUBT[reason] ?? reason.replace("unsure_", ""));
    if (item.flags.includes("unmatched_payer")) doubted.push("payer_id");
    if (item.flags.includes("issue_mismatch") && item.record.issued?.payee) doubted.push("payee");
    if (alsoAsked) doubted.push(alsoAsked);
    const onEdit = () => {
      this.answered.clear();
      this.#complain(null);
    };
    /** @param {Field} field */
    const onFocus = (field) => this.#activate(field);
    /** @type {Field[]} */
    this.fields = [...names].map(
      (name) => new (name === "payer_id" ? PayerField : Field)(item, name, { isMain: name === main, onEdit, onFocus }),
    );
    this.splits = new Splits(item.splits, onEdit);
    this.sides = new Sides(item, (changed) => this.update(changed));
    this.main = this.active = this.fields[0];
    this.asked = this.fields.filter((field) => field === this.main || doubted.includes(field.name));
    this.heading = html("div", { class: "heading" });
    this.alert = html("p", { class: "error", role: "alert" });
    this.first = html(
      "div",
      { class: "asked" },
      this.asked.map(({ element }) => element),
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
    this.item = item;
    const { record, history, duplicate_of } = item;
    /** @param {Api.Change} change */
    const past = ({ action, made_by, made_at }) => `${stateName(action) ?? "Undone"} by ${made_by}, ${when(made_at)}`;
    fill(
      this.heading,
      html("div", { class: "line" }, html("h1", { class: "clipped grows" }, placeOf(record.source)), badgesOf(item)),
      notesOn(item).map((note) => html("p", { class: "reason" }, note)),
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
    return this.splits.isEdited || this.fields.some((field) => field.isEdited);
  }

  /** @returns {Typed} */
  get typed() {
    const texts = this.fields.filter((field) => field.isEdited).map(({ name, input }) => [name, input.value]);
    return { texts: Object.fromEntries(texts), splits: this.splits.isEdited ? this.splits.typed : undefined };
  }

  set typed({ texts, splits }) {
    for (const field of this.fields) if (field.name in texts) field.set(texts[field.name]);
    if (splits) this.splits.typed = splits;
  }

  /** The fields that the person was asked about or has changed, as nothing else counts as confirmed. Null if one is wrong. */
  confirmedValues() {
    const values = { ...this.item.corrections };
    for (const field of this.fields.filter((each) => each.isEdited || this.asked.includes(each))) {
      try {
        values[field.name] = field.value;
        if (!values[this.main.name])
          throw new Mistyped(`Key the ${labelOf(field.name).toLowerCase()}, or leave the item out.`);
      } catch (error) {
        if (!(error instanceof Mistyped)) throw error;
        return this.#complain(field, error.message);
      }
    }
    return values;
  }

  /**
   * The funds that this amount is split among. Null if they are wrong.
   * @param {string} amount
   */
  confirmedSplits(amount) {
    try {
      return this.splits.rows.length ? this.splits.partsOf(amount) : [];
    } catch (error) {
      if (!(error instanceof Mistyped)) throw error;
      return this.#complain({ input: this.splits.rows[0].amount }, error.message);
    }
  }

  /** The changed fields that are sound, which an item keeps when it is left out. */
  editedValues() {
    /** @param {Field} field */
    const entry = (field) => {
      try {
        return [[field.name, field.value]];
      } catch {
        return [];
      }
    };
    return Object.fromEntries(this.fields.filter((field) => field.isEdited).flatMap(entry));
  }

  /** The first question to answer before confirming, as `{text, field}`. */
  openQuestion() {
    const { item, main } = this;
    const read = item.values[main.name];
    const [country, currency] = [this.field("country"), this.field("currency")];
    /** @type {{text: string | false | 0 | null | undefined, field?: Field}[]} */
    const questions = [
      ...this.fields.map((field) => ({ field, text: field.doubt })),
      {
        text:
          item.blind &&
          read &&
          main.value !== read &&
          `You keyed ${shown(main.name, main.value)}, and the reader read ${shown(main.name, read)}. Look at the check again.`,
      },
      {
        text:
          this.picture === "none" && "There is no picture to check this against. Keep it only if you have the paper.",
      },
      {
        field: currency,
        text:
          item.flags.includes("foreign") &&
          currency &&
          !currency.value &&
          !country?.value &&
          "With no currency, this check will be in no total.",
      },
      { text: item.group === "not checks" && item.notes.not_a_check },
      ...TO_DECIDE_ON.filter((flag) => this.#isUndecided(flag)).map((flag) => ({
        text: `${item.notes[flag]} Count it all the same?`,
      })),
    ];
    return questions.flatMap(({ text, field }) => (text && !this.answered.has(text) ? [{ text, field }] : [])).at(0);
  }

  /** @param {string} flag */
  #isUndecided(flag) {
    const { flags, record, state, values } = this.item;
    const keyed = this.main.value;
    // The amount may only have been misread.
    /** @type {Record<string, boolean>} */
    const isMended = {
      issue_mismatch: keyed === record.issued?.amount && keyed !== values.amount,
      over_limit: Number(keyed) <= Number(record.amount_limit),
    };
    return flags.includes(flag) && record.reasons.includes(flag) && state !== "confirmed" && !isMended[flag];
  }

  /**
   * The input keeps its text unselected, so that keys meant for the next check cannot make it valid by replacing it.
   * @param {{input: HTMLInputElement} | null} wrong
   */
  #complain(wrong, message = "") {
    for (const field of this.fields) field.input.ariaInvalid = field === wrong ? "true" : null;
    this.alert.textContent = message;
    wrong?.input.focus();
    wrong?.input.setSelectionRange(wrong.input.value.length, wrong.input.value.length);
    return null;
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
