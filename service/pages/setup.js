// What the server works with: the payer table, the list of issued checks, the bank and the model.

import { agrees, chooseFile, fill, html } from "./dom.js";
import { call } from "./session.js";
import { counted, when } from "./words.js";

const TABLES = {
  payer_table: ["Payer table", "Columns id and name, and perhaps routing and account. An id may have several rows."],
  issued: ["Issued checks", "Columns check_number and amount, and perhaps account, payee, date and void."],
};

/** Resolves to the server's setup, or to an empty one, as every page works without it. */
export const setup = () => call("GET", "v1/setup").catch(() => ({}));

export async function offerFunds() {
  const { funds = [] } = await setup();
  fill(
    document.querySelector("#funds"),
    funds.map((value) => html("option", { value })),
  );
}

function panel(title, ...content) {
  const said = html("p", { role: "status" });
  const acting = (act) => async () => {
    try {
      said.className = "why";
      await act((words) => (said.textContent = words));
    } catch (problem) {
      Object.assign(said, { className: "error", textContent: problem.message });
    }
  };
  const parts = content.flat().map((part) => (part?.act ? html("button", { onclick: acting(part.act) }, part.words) : part));
  const element = html("section", { class: "panel setup", "aria-label": title }, html("h2", {}, title), parts, said);
  return Object.assign(element, { said });
}

function tablePanel(option, standing) {
  const [title, columns] = TABLES[option];
  const redraw = (table, warnings = []) => {
    const next = tablePanel(option, table);
    Object.assign(next.said, { className: "why", textContent: warnings.join(" ") });
    element.replaceWith(next);
  };
  async function replace(say) {
    const form = new FormData();
    form.append("file", await chooseFile());
    say("Reading it…");
    const answer = await call("PUT", `v1/tables/${option}`, form, { seconds: 300 });
    redraw(answer[option], answer.warnings);
  }
  async function remove() {
    if (!(await agrees(`Match no more checks with “${standing.name}”?`, "Stop using it"))) return;
    await call("DELETE", `v1/tables/${option}`);
    redraw(null);
  }
  const element = panel(
    title,
    html("p", {}, standing ? `${standing.name}: ${counted(standing.rows, "row")}, since ${when(standing.standing_since)}` : "None."),
    html("p", { class: "faint" }, `CSV or Excel. ${columns} It holds for the checks that are uploaded from then on.`),
    { words: standing ? "Replace it" : "Choose a file", act: replace },
    standing && { words: "Remove it", act: remove },
  );
  return element;
}

export async function setupView(view) {
  const { bank, model, ...tables } = await call("GET", "v1/setup");
  const name = html("p", {}, model ?? "It is loading.");
  async function reload(say) {
    say("Loading it…");
    name.textContent = (await call("POST", "v1/model/reload", null, { seconds: 600 })).model;
    say("It reads from now on.");
  }
  fill(
    view,
    html("h1", {}, "Setup"),
    Object.keys(TABLES).map((option) => tablePanel(option, tables[option])),
    panel("Bank", html("p", {}, bank ? `Cash letters go to ${bank}.` : "None. Start the server with --settings.")),
    panel("Model", name, { words: "Load its file again", act: reload }),
  );
}
