// What the server works with: the payer table, the list of issued checks, the bank and the model.

import { agrees, chooseFile, fill, find, html } from "./dom.js";
import { Problem } from "./http.js";
import { call } from "./session.js";
import { counted, when } from "./words.js";

/** @typedef {(say: (words: string) => void) => Promise<void>} Action It may tell how it is getting on. */

const TABLES = {
  payer_table: ["Payer table", "Columns id and name, and perhaps routing and account. An id may have several rows."],
  issued: ["Issued checks", "Columns check_number and amount, and perhaps account, payee, date and void."],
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

export async function offerFunds() {
  const { funds = [] } = await setup();
  fill(
    find("#funds", HTMLDataListElement),
    funds.map((value) => html("option", { value })),
  );
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {Record<string, Action>} actions By the words on their buttons
 */
function panel(title, content, actions = {}) {
  const said = html("p", { role: "status" });
  /** @param {Action} act */
  const acting = (act) => async () => {
    try {
      said.className = "why";
      await act((words) => {
        said.textContent = words;
      });
    } catch (problem) {
      Object.assign(said, { className: "error", textContent: Problem.from(problem).message });
    }
  };
  const buttons = Object.entries(actions).map(([words, act]) => html("button", { onclick: acting(act) }, words));
  const element = html(
    "section",
    { class: "panel setup", "aria-label": title },
    html("h2", {}, title),
    content,
    buttons,
    said,
  );
  return Object.assign(element, { said });
}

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
      html("p", { class: "faint" }, `CSV or Excel. ${columns} It holds for the checks that are uploaded from then on.`),
    ],
    inUse ? { "Replace it": replace, "Remove it": remove } : { "Choose a file": replace },
  );
  return element;
}

/** @type {View} */
export async function setupView(view) {
  /** @type {Api.Setup} */
  const { bank, model, payer_table, issued } = await call("GET", "v1/setup");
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
    panel("Bank", html("p", {}, bank ? `Cash letters go to ${bank}.` : "None. Start the server with --settings.")),
    panel("Model", name, { "Load its file again": reload }),
  );
}
