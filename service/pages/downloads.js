// A batch's files for the books and the bank, and the items that keep one from being written.

import { agrees, fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { call } from "./session.js";
import { setup } from "./setup.js";
import { counted } from "./words.js";

const MOST_SHOWN = 50;
const COLUMNS_KEY = "checkreader columns";

/** @param {string} columns */
const hidesStatus = (columns) => columns && !/(^|,)\s*(status|state)\s*(=|,|$)/i.test(columns);

export class Downloads {
  columns = html("input", { placeholder: "All, or such as payer_id=Donor,amount,date", spellcheck: "false" });
  images = html("input", { type: "checkbox" });
  date = html("input", { type: "date" });
  trouble = html("div", { class: "trouble", role: "alert", hidden: true });
  usualColumns = "";

  /** @param {() => Promise<Api.Batch>} refresh Resolves to the batch as it is now */
  constructor(refresh) {
    this.refresh = refresh;
    /** @type {(words: string, format: string) => Child} */
    const button = (words, format) => html("button", { onclick: () => this.#download(format) }, words);
    this.columns.value = localStorage.getItem(COLUMNS_KEY) ?? "";
    setup().then(({ columns }) => {
      this.usualColumns = columns ?? "";
      if (columns) this.columns.placeholder = columns;
    });
    this.element = html(
      "section",
      { class: "panel downloads", "aria-label": "Files" },
      html(
        "div",
        { class: "line" },
        button("Download Excel", "xlsx"),
        button("Download CSV", "csv"),
        html("label", { class: "grows" }, "Columns", this.columns),
        html("label", {}, this.images, "With pictures"),
      ),
      html(
        "div",
        { class: "line" },
        button("Listing to print", "pdf"),
        button("QuickBooks deposit", "iif"),
        button("Cash letter", "x937"),
        html("label", {}, "Deposit date, if not today", this.date),
      ),
      this.trouble,
    );
  }

  /**
   * By script, so that an ended sign-in is asked for again and no error is saved as the file.
   * @param {string} format
   */
  async #download(format) {
    const { id, name, balance, counts } = await this.refresh(); // so that the page shows what the file holds
    const [isSheet, isDeposit] = [["xlsx", "csv"].includes(format), ["iif", "x937"].includes(format)];
    const [columns, images] = [isSheet ? this.columns.value.trim() : "", isSheet && this.images.checked];
    const options = { format, bom: true, columns, images, business_date: this.date.value };
    this.trouble.hidden = true;
    try {
      /** @type {Partial<Api.Obstacles>} */
      const { obstacles = [] } = isDeposit ? await call("GET", `v1/batches/${id}/obstacles?format=${format}`) : {};
      if (obstacles.length) return this.#list(obstacles);
      if (isDeposit && balance === "off" && !(await agrees("It does not balance with the slip.", "Download it so")))
        return;
      const undecided = isSheet && hidesStatus(columns || this.usualColumns) ? counts.waiting + counts.failed : 0;
      const unseen = `These columns do not show which rows are undecided: ${counted(undecided, "item")}.`;
      if (undecided && !(await agrees(unseen, "Download it so"))) return;
      const query = new URLSearchParams(
        Object.entries(options).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
      );
      /** @type {Blob} */
      const file = await call("GET", `v1/batches/${id}/results?${query}`, null, { as: "blob", seconds: 600 });
      const href = URL.createObjectURL(file);
      html("a", { href, download: `${name || "Batch"}.${images ? "zip" : format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      if (isSheet) localStorage.setItem(COLUMNS_KEY, columns);
    } catch (problem) {
      fill(this.trouble, html("p", {}, Problem.from(problem).message)).hidden = false;
    }
  }

  /** @param {Api.Obstacle[]} obstacles */
  #list(obstacles) {
    /** @param {Api.Obstacle} obstacle */
    const row = ({ id, place, cause, field }) =>
      html("li", {}, html("a", { href: `#/item/${id}${field ? `/${field}` : ""}` }, place), `: ${cause}`);
    const items = new Set(obstacles.map(({ id }) => id)).size;
    const more = obstacles.length > MOST_SHOWN && html("li", {}, `And ${obstacles.length - MOST_SHOWN} more.`);
    const heading = html("p", {}, `No file was written. Put ${counted(items, "item")} right, or leave them out:`);
    fill(this.trouble, heading, html("ul", {}, obstacles.slice(0, MOST_SHOWN).map(row), more)).hidden = false;
  }
}
