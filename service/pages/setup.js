// What the server works with: the tables, the remembered choices, the bank, the books and the model.

import { agrees, chooseFile, fill, html } from "./dom.js";
import { officePanels } from "./office.js";
import { call } from "./session.js";
import { panel } from "./setup_panel.js";
import { counted, when } from "./words.js";

/** @import { Action } from "./setup_panel.js" */

const CHOICES_SHOWN = 20;
const TABLES = {
  payer_table: ["Payer table", "Columns id and name, and perhaps routing and account. An id may have several rows."],
  issued: ["Issued checks", "Columns check_number and amount, and perhaps account, payee, date and void."],
  invoices: [
    "Open invoices",
    "Columns invoice and the open amount, and perhaps customer, payer_id and date. A report from QuickBooks or Xero will do.",
  ],
};

/**
 * Resolves to the server's setup, or to an empty one, as every page works without it.
 * @returns {Promise<Partial<Api.Setup>>}
 */
export async function setup() {
  try {
    return await call("GET", "v1/setup");
  } catch {
    return {};
  }
}

/** Fetches the funds anew whenever one is about to be typed, as any desk may have added one. */
document.addEventListener("focusin", async ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.list?.id === "funds")) return;
  const { funds } = await setup();
  if (funds)
    fill(
      target.list,
      funds.map((value) => html("option", { value })),
    );
});

/**
 * @param {keyof typeof TABLES} option
 * @param {Api.StandingTable | null} inUse
 * @returns {ReturnType<typeof panel>}
 */
function tablePanel(option, inUse) {
  const [title, columns] = TABLES[option];
  /** @type {(table: Api.StandingTable | null, warnings?: string[]) => void} */
  const redraw = (table, warnings = []) => {
    const next = tablePanel(option, table);
    Object.assign(next.said, { className: "why", textContent: warnings.join(" ") });
    element.replaceWith(next);
  };
  /** @type {Action} */
  async function replace(say) {
    const form = new FormData();
    form.append("file", await chooseFile());
    say("Reading it…");
    /** @type {Api.Setup} */
    const answer = await call("PUT", `v1/tables/${option}`, form, { seconds: 300 });
    redraw(answer[option], answer.warnings);
  }
  async function remove() {
    if (!(await agrees(`Match no more checks with “${inUse?.name}”?`, "Stop using it"))) return;
    await call("DELETE", `v1/tables/${option}`);
    redraw(null);
  }
  const element = panel(
    title,
    [
      html(
        "p",
        {},
        inUse ? `${inUse.name}: ${counted(inUse.rows, "row")}, since ${when(inUse.standing_since)}` : "None.",
      ),
      html(
        "p",
        { class: "faint" },
        `CSV or Excel. ${columns} It holds for later uploads. For an earlier batch, press Match again on its page.`,
      ),
    ],
    inUse ? { "Replace it": replace, "Remove it": remove } : { "Choose a file": replace },
  );
  return element;
}

function choicesPanel() {
  const list = html("ul", { class: "letters" });
  const filter = html("input", { type: "search", "aria-label": "Find a choice", placeholder: "Find a name or an id" });
  /** @param {Api.Remembered} choice */
  const row = ({ account, name_read, payer_id, payer_name }) =>
    html(
      "li",
      { class: "line" },
      html(
        "span",
        { class: "grows naming" },
        `${name_read ?? "No name"}, account …${account}: ${[...new Set([payer_name, payer_id])].filter(Boolean).join(", ")}`,
      ),
      html("button", { onclick: () => forget(`?payer_id=${encodeURIComponent(payer_id)}`) }, "Forget this payer"),
    );
  async function draw() {
    const text = filter.value;
    /** @type {Api.Choices} */
    const { choices } = await call("GET", `v1/payers/choices?limit=${CHOICES_SHOWN}&q=${encodeURIComponent(text)}`);
    if (text === filter.value) fill(list, choices.length ? choices.map(row) : html("li", { class: "line" }, "None."));
  }
  /** @param {string} query */
  const forget = (query) => call("DELETE", `v1/payers/choices${query}`).then(draw);
  async function forgetAll() {
    if (await agrees("Forget every payer that a reviewer chose for an account?", "Forget them all")) await forget("");
  }
  filter.addEventListener("input", draw);
  draw();
  const about = html(
    "p",
    { class: "faint" },
    "The next check of such an account goes to the same payer. The latest come first.",
  );
  return panel("Remembered choices", [about, html("p", {}, filter), list], { "Forget all": forgetAll });
}

/** @type {View} */
export async function setupView(view) {
  /** @type {Api.Setup} */
  const { funds, model, payer_table, issued, invoices } = await call("GET", "v1/setup");
  const name = html("p", {}, model ?? "It is loading.");
  /** @type {Action} */
  async function reload(say) {
    say("Loading it…");
    /** @type {Api.Setup} */
    const reloaded = await call("POST", "v1/model/reload", null, { seconds: 600 });
    name.textContent = reloaded.model;
    say("It reads from now on.");
  }
  fill(
    view,
    html("h1", {}, "Setup"),
    tablePanel("payer_table", payer_table),
    tablePanel("issued", issued),
    tablePanel("invoices", invoices),
    await officePanels(funds),
    choicesPanel(),
    panel("Model", name, { "Load its file again": reload }),
  );
}
