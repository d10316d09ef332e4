// A batch's files for the books and the bank, and the items that keep one from being written.

import { agrees, fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { schema } from "./schema.js";
import { call } from "./session.js";
import { setup } from "./setup.js";
import { counted } from "./words.js";

const MOST_SHOWN = 50;
const COLUMNS_KEY = "checkreader columns";

export class Downloads {
  columns = html("input", { placeholder: "All, or such as payer_id=Donor,amount,date", spellcheck: "false" });
  images = html("input", { type: "checkbox" });
  date = html("input", { type: "date" });
  trouble = html("div", { class: "trouble", role: "alert", hidden: true });

  /** @param {() => Promise<Api.Batch>} refresh Resolves to the batch as it is now */
  constructor(refresh) {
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
    );
  }

  /**
   * By script, so that an ended sign-in is asked for again and no error is saved as the file.
   * @param {string} format
   */
  async #download(format) {
    const { id, name } = await this.refresh(); // so that the page shows what the file holds
    const isSheet = schema.formats[format].kind === "spreadsheet";
    const [columns, images] = [isSheet ? this.columns.value.trim() : "", isSheet && this.images.checked];
    const options = { format, bom: true, columns, images, business_date: this.date.value };
    this.trouble.hidden = true;
    try {
      const query = new URLSearchParams(
        Object.entries(options).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
      );
      /** @type {Api.Obstacles} */
      const { obstacles, cautions } = await call("GET", `v1/batches/${id}/obstacles?${query}`);
      if (obstacles.length) return this.#list(obstacles);
      if (cautions.length && !(await agrees(cautions.join(" "), "Download it so"))) return;
      /** @type {Blob} */
      const file = await call("GET", `v1/batches/${id}/results?${query}`, null, { as: "blob", seconds: 600 });
      const href = URL.createObjectURL(file);
      html("a", { href, download: `${name || "Batch"}${images ? ".zip" : schema.formats[format].suffix}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      if (isSheet) localStorage.setItem(COLUMNS_KEY, columns);
    } catch (problem) {
      fill(this.trouble, html("p", {}, Problem.from(problem).message)).hidden = false;
    }
  }

  /** @param {Api.Obstacle[]} obstacles */
  #list(obstacles) {
    /** @param {Api.Obstacle} obstacle */
    const row = ({ id, place, cause, field, code }) =>
      html(
        "li",
        {},
        html("a", { href: `#/item/${id}${(code ?? field) ? `/${code ?? field}` : ""}` }, place),
        `: ${cause}`,
      );
    const items = new Set(obstacles.map(({ id }) => id)).size;
    const more = obstacles.length > MOST_SHOWN && html("li", {}, `And ${obstacles.length - MOST_SHOWN} more.`);
    const heading = html("p", {}, `No file was written. Put ${counted(items, "item")} right, or leave them out:`);
    fill(this.trouble, heading, html("ul", {}, obstacles.slice(0, MOST_SHOWN).map(row), more)).hidden = false;
  }
}
