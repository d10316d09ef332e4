// A batch's files for the books and the bank, and the items that keep one from being written.

import { agrees, fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { schema } from "./schema.js";
import { call } from "./session.js";
import { setup } from "./setup.js";
import { counted, grouped, when } from "./words.js";

const MOST_SHOWN = 50;
const COLUMNS_KEY = "checkreader columns";
/**
 * By batch: the deposit's date, and the format whose unfit items are listed. They outlast a visit to such an item.
 * @type {Map<string, {date: string, listed: string | null}>}
 */
const remembered = new Map();

/**
 * @param {Blob} file
 * @param {string} name
 */
function save(file, name) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Downloads {
  columns = html("input", { placeholder: "All, or such as payer_id=Donor,amount,date", spellcheck: "false" });
  images = html("input", { type: "checkbox" });
  date = html("input", { type: "date" });
  trouble = html("div", { class: "trouble", role: "alert", hidden: true });
  letters = html("ul", { class: "letters", "aria-label": "Cash letters" });
  #shown = "";

  /**
   * @param {string} id
   * @param {() => Promise<Api.Batch | null>} refresh Resolves to the batch as it is now, unless its slip is wrong
   */
  constructor(id, refresh) {
    this.path = `v1/batches/${id}`;
    this.state = remembered.get(id) ?? { date: "", listed: null };
    remembered.set(id, this.state);
    this.date.value = this.state.date;
    this.date.addEventListener("change", () => Object.assign(this.state, { date: this.date.value }));
    this.refresh = refresh;
    /** @param {string} kind */
    const buttons = (kind) =>
      Object.entries(schema.formats)
        .filter(([, each]) => each.kind === kind)
        .map(([format, { button }]) => html("button", { onclick: () => this.#download(format) }, button));
    this.columns.value = localStorage.getItem(COLUMNS_KEY) ?? "";
    setup().then(({ columns }) => {
      if (columns) this.columns.placeholder = columns;
    });
    this.element = html(
      "section",
      { class: "panel downloads", "aria-label": "Files" },
      html(
        "div",
        { class: "line" },
        buttons("spreadsheet"),
        html("label", { class: "grows" }, "Columns", this.columns),
        html("label", {}, this.images, "With pictures"),
      ),
      html("div", { class: "line" }, buttons("deposit"), html("label", {}, "Deposit date, if not today", this.date)),
      this.trouble,
      this.letters,
    );
  }

  /**
   * Brings the lists of letters and of unfit items up to date, if the batch has changed.
   * @param {Api.WholeBatch} batch
   */
  show({ closed_at, counts, items }) {
    const facts = JSON.stringify([closed_at, counts, items.map(({ obstacles }) => obstacles)]);
    if (facts === this.#shown) return;
    this.#shown = facts;
    this.#listLetters().catch(() => {});
    if (this.state.listed) this.#listObstacles(this.state.listed).catch(() => {});
  }

  /**
   * By script, so that an ended sign-in is asked for again and no error is saved as the file.
   * @param {string} format
   */
  async #download(format) {
    const batch = await this.refresh(); // so that the page shows what the file holds
    if (!batch) return;
    const isSheet = schema.formats[format].kind === "spreadsheet";
    const [columns, images] = [isSheet ? this.columns.value.trim() : "", isSheet && this.images.checked];
    const options = { format, bom: true, columns, images, business_date: this.date.value };
    this.trouble.hidden = true;
    try {
      const query = new URLSearchParams(
        Object.entries(options).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
      );
      const { obstacles, cautions } = await this.#listObstacles(format, columns);
      if (obstacles.length || (cautions.length && !(await agrees(cautions.join(" "), "Download it so")))) return;
      const file = await call("GET", `${this.path}/results?${query}`, null, { as: "blob", seconds: 600 });
      const { suffix } = schema.formats[format];
      const ending = suffix === `.${format}` ? suffix : ` ${format}${suffix}`; // several formats are CSV
      save(file, `${batch.name || "Batch"}${images ? ".zip" : ending}`);
      if (isSheet) localStorage.setItem(COLUMNS_KEY, columns);
      this.#shown = "";
      await this.refresh();
    } catch (problem) {
      this.#complain(problem);
    }
  }

  /** @param {unknown} problem */
  #complain(problem) {
    fill(this.trouble, html("p", {}, Problem.from(problem).message)).hidden = false;
  }

  /** @param {string} format */
  async #listObstacles(format, columns = "") {
    /** @type {Api.Obstacles} */
    const answer = await call(
      "GET",
      `${this.path}/obstacles?${new URLSearchParams({ format, ...(columns && { columns }) })}`,
    );
    const { obstacles } = answer;
    /** @param {Api.Obstacle} obstacle */
    const row = ({ id, place, cause, field, code }) =>
      html("li", {}, html("a", { href: ["#/item", id, code ?? field].filter(Boolean).join("/") }, place), `: ${cause}`);
    const items = new Set(obstacles.map(({ id }) => id)).size;
    const more = obstacles.length > MOST_SHOWN && html("li", {}, `And ${obstacles.length - MOST_SHOWN} more.`);
    const heading = html("p", {}, `No file was written. Put ${counted(items, "item")} right, or leave them out:`);
    fill(this.trouble, items && [heading, html("ul", {}, obstacles.slice(0, MOST_SHOWN).map(row), more)]).hidden =
      !items;
    this.state.listed = items ? format : null;
    return answer;
  }

  async #listLetters() {
    /** @type {{letters: Api.Letter[]}} */
    const { letters } = await call("GET", `${this.path}/letters`);
    /** @param {Api.Letter} letter */
    const row = ({ id, is_resend, item_ids, total, made_by, made_at }) =>
      html(
        "li",
        { class: "line" },
        html(
          "span",
          { class: "grows" },
          `${is_resend ? "Resend of cash letter" : "Cash letter"} ${id}: ${counted(item_ids.length, "check")}, ${grouped(total)}. ${made_by}, ${when(made_at)}`,
        ),
        !is_resend && html("button", { onclick: () => this.#fetchLetter(id, false) }, "Download"),
        !is_resend && html("button", { onclick: () => this.#fetchLetter(id, true) }, "Resend"),
      );
    fill(this.letters, letters.map(row));
  }

  /**
   * @param {string} id
   * @param {boolean} isResend
   */
  async #fetchLetter(id, isResend) {
    const question = `Only resend letter ${id} if the bank has asked for it. The file is marked as a resend.`;
    if (isResend && !(await agrees(question, "Write the resend"))) return;
    try {
      const [method, route] = isResend ? ["POST", `${id}/resend`] : ["GET", id];
      const file = await call(method, `${this.path}/letters/${route}`, null, { as: "blob", seconds: 600 });
      save(file, `Letter ${id}${isResend ? " resend" : ""}.x937`);
      await this.#listLetters();
    } catch (problem) {
      this.#complain(problem);
    }
  }
}
