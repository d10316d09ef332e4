// The deposit slip's form, and how the batch stands to it.

import { fill, html, instead } from "./dom.js";
import { Problem } from "./http.js";
import { call } from "./session.js";

/** @type {Record<string, [kind: string, words: string]>} */
const VERDICTS = {
  balanced: ["good", "Balanced"],
  provisional: ["why", "It agrees so far, but some items still need a person"],
  off: ["error", "Not balanced"],
  mixed: ["error", "Not balanced: the checks are in several currencies"],
};

/**
 * A hint's sentence, in which each check that it names is a link.
 * @param {Api.Hint} hint
 */
function linked({ text, items }) {
  const parts = [];
  let [rest, from] = [text, text.search(/(?<= if |: )/)];
  for (const { id, place } of items) {
    const at = rest.indexOf(place, from);
    parts.push(rest.slice(0, at), html("a", { href: `#/item/${id}` }, place));
    [rest, from] = [rest.slice(at + place.length), 0];
  }
  return html("li", {}, parts, rest);
}

export class Slip {
  isEdited = false;
  inputs = {
    name: html("input", { maxlength: 200 }),
    expected_total: html("input", { inputmode: "decimal", size: 11 }),
    expected_count: html("input", { inputmode: "numeric", size: 5 }),
  };
  alert = html("p", { class: "error", role: "alert" });
  verdict = html("div", { class: "verdict", role: "status" });

  /** @param {() => unknown} refresh */
  constructor(refresh) {
    const { name, expected_total, expected_count } = this.inputs;
    const fields = [
      html("label", { class: "name" }, "Batch name", name),
      html("label", {}, "Slip total", expected_total),
      html("label", {}, "Slip count", expected_count),
    ];
    const form = html(
      "form",
      {
        class: "line",
        onsubmit: instead(() => this.save().then(refresh)),
        oninput: () => this.#edited(),
      },
      fields,
      html("button", {}, "Save"),
    );
    this.element = html("div", { class: "slip" }, form, this.alert, this.verdict);
  }

  /**
   * What is being typed stays, with the version that it started from, so that another's edit is a conflict.
   * @param {Api.WholeBatch} batch
   * @param {boolean} isGrowing
   */
  show(batch, isGrowing) {
    this.inputs.expected_total.disabled = this.inputs.expected_count.disabled = Boolean(batch.closed_at);
    if (this.isEdited) return;
    this.batch = batch;
    for (const name of /** @type {const} */ (["name", "expected_total", "expected_count"])) {
      const text = String(batch[name] ?? "");
      if (this.inputs[name].value !== text) this.inputs[name].value = text;
    }
    const [kind, words] = isGrowing ? ["why", "Files are still being read"] : (VERDICTS[batch.balance] ?? []);
    const remarks = batch.remarks.filter((remark) => !batch.hints.some(({ text }) => text === remark));
    fill(
      this.verdict,
      words && html("p", { class: `headline ${kind}` }, words),
      remarks.map((remark) => html("p", {}, remark)),
      batch.hints.length && html("ul", { class: "hints" }, batch.hints.map(linked)),
    );
  }

  #edited() {
    this.isEdited = true;
    this.alert.textContent = "";
    fill(this.verdict, html("p", { class: "faint" }, "Save to compare."));
  }

  /** Saves what was typed. Resolves to whether nothing is left unsaved. */
  async save() {
    if (!this.batch || !this.isEdited) return true;
    const { name, expected_total, expected_count } = this.inputs;
    try {
      const slip = {
        name: name.value.trim(),
        expected_total: expected_total.value.trim() || null,
        expected_count: expected_count.value.trim() || null,
      };
      await call("PATCH", `v1/batches/${this.batch.id}`, { ...slip, version: this.batch.version });
      [this.isEdited, this.alert.textContent] = [false, ""];
      return true;
    } catch (error) {
      const problem = Problem.from(error);
      const yours = ` Theirs is shown. Yours was “${[name, expected_total, expected_count]
        .map(({ value }) => value)
        .filter(Boolean)
        .join("”, “")}”.`;
      this.isEdited &&= problem.code !== "conflict";
      this.alert.textContent = problem.message + (problem.code === "conflict" ? yours : "");
      return false;
    }
  }
}
