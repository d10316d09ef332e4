// The forms for the bank, the books and the funds.

import { fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { call } from "./session.js";
import { panel } from "./setup_panel.js";

/** @typedef {Record<string, string | [label: string, ...choices: string[]]>} Labels By setting */

/** @type {Labels} */
const BANK = {
  destination_name: "Your bank's name",
  destination_routing: "Its routing number",
  origin_name: "Your name",
  origin_routing: "The nine digits that the bank knows you by, or its routing number",
  deposit_account: "Your account, if the file is to carry the credit",
};
/** @type {Labels} */
const BANK_DETAILS = {
  standard: ["Standard", "x9.37", "x9.100-187"],
  encoding: ["Encoding", "ebcdic", "ascii"],
  deposit_routing: "The credit's routing number",
  credit_code: "The credit's transaction code",
  return_routing: "Routing number for returns",
  credit_in_bundle: ["The credit stands inside the bundle", "yes", "no"],
  credit_is_item: ["The credit counts as an item", "no", "yes"],
  virtual_endorsement: ["The bank endorses the images", "no", "yes"],
  test: ["Write test files", "no", "yes"],
};
/** @type {Labels} */
const BOOKS = {
  deposit_account: "Bank account in the books",
  income_account: "Income account",
  lockbox: "Lockbox number, for a BAI file",
};

/**
 * @param {Labels} labels
 * @param {Api.OfficeTable | null} values
 */
const inputs = (labels, values) =>
  Object.entries(labels).map(([name, about]) => {
    const [label, ...choices] = [about].flat();
    const stored = values?.[name];
    const value = typeof stored === "boolean" ? (stored ? "yes" : "no") : String(stored ?? "");
    const options = choices.map((each) => html("option", { selected: each === value }, each));
    const input = choices.length ? html("select", { name }, options) : html("input", { name, value, maxlength: 200 });
    return html("label", {}, label, input);
  });

/**
 * @param {string} title
 * @param {"bank" | "books"} name
 * @param {Api.Office} office
 * @param {Labels} labels
 * @param {Child} content
 * @param {() => object} more What is saved besides the named inputs
 */
function settingsPanel(title, name, office, labels, content, more = () => ({})) {
  const disabled = office.from_file.includes(name);
  const note = disabled && html("p", { class: "faint" }, "The server's settings file has these. Change them there.");
  const form = html("form", {}, note, html("fieldset", { disabled }, content));
  /** @type {import("./setup_panel.js").Action} */
  async function save(say) {
    const typed = [...new FormData(form)].map(([key, value]) => [key, String(value).trim()]);
    try {
      await call("PUT", `v1/settings/${name}`, { ...Object.fromEntries(typed.filter(([, text]) => text)), ...more() });
    } catch (error) {
      const problem = Problem.from(error);
      const input = form.elements.namedItem(problem.place ?? "");
      if (!(input instanceof HTMLInputElement)) throw problem;
      input.closest("details")?.setAttribute("open", "");
      input.focus();
      const cause = input.value.trim() ? problem.message : "it is needed";
      throw new Problem({ detail: `${labels[input.name]}: ${cause}` });
    }
    say("Saved.");
  }
  return panel(title, form, disabled ? {} : { [`Save the ${name}`]: save });
}

/**
 * @param {Api.Office} office
 * @param {string[]} known The funds of the books, and those that were typed at a desk
 */
function booksPanel(office, known) {
  /** @type {(label: string, value: string) => HTMLInputElement} */
  const input = (label, value) => html("input", { "aria-label": label, placeholder: label, value, maxlength: 200 });
  /** @type {HTMLInputElement[][]} */
  const rows = [];
  const list = html("div", { class: "funds" });
  /** There is always an empty row at the end. */
  const addRow = (fund = "", account = "") => {
    rows.push([input("Fund", fund), input("Its income account", account)]);
    list.append(fill(html("div", { class: "line" }), rows.at(-1)));
  };
  const accounts = new Map(Object.entries(office.books.funds).filter(([, own]) => own !== office.books.income_account));
  for (const fund of [...known, ""]) addRow(fund, accounts.get(fund));
  list.addEventListener("input", () => rows.at(-1)?.[0].value && addRow());
  function funds() {
    const named = rows.map((row) => row.map(({ value }) => value.trim())).filter(([fund]) => fund);
    const usual = list.closest("form")?.income_account.value.trim() || office.books.income_account;
    return { funds: Object.fromEntries(named.map(([fund, account]) => [fund, account || usual])) };
  }
  const about = html("p", { class: "faint" }, "Funds are offered at the desk. Clear a name to offer it no more.");
  return settingsPanel("Books and funds", "books", office, BOOKS, [inputs(BOOKS, office.books), about, list], funds);
}

/**
 * @param {string[]} funds
 * @returns {Promise<Child>}
 */
export async function officePanels(funds) {
  /** @type {Api.Office} */
  let office;
  try {
    office = await call("GET", "v1/settings");
  } catch (problem) {
    return panel("Bank and books", html("p", {}, Problem.from(problem).message));
  }
  const details = html(
    "details",
    {},
    html("summary", {}, "What the bank's guide may ask for"),
    inputs(BANK_DETAILS, office.bank),
  );
  const bank = settingsPanel("Bank", "bank", office, { ...BANK, ...BANK_DETAILS }, [
    inputs(BANK, office.bank),
    details,
  ]);
  return [bank, booksPanel(office, funds)];
}
