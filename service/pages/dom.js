// Building elements. Strings only ever become text nodes, so a payee or a file name cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

/**
 * Replaces an element's children. Lists are flattened, and what is false or empty is left out.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
const flattened = (child) => (Array.isArray(child) ? child.flatMap(flattened) : child ? [child] : []);

/**
 * Returns an element that index.html has.
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 */
export function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * Returns a listener that takes the place of what the browser would do.
 * @param {() => unknown} action
 * @returns {(event: Event) => void}
 */
export const instead = (action) => (event) => {
  event.preventDefault();
  action();
};

/**
 * `columns` gives each heading its class, which its cells get too. A row's `kind` is its class.
 * @param {string} kind
 * @param {Record<string, string | null>} columns
 * @param {{cells: Child[], kind?: string | false}[]} rows
 */
export function table(kind, columns, rows) {
  const classes = Object.values(columns);
  /** @type {(tag: "th" | "td", cells: Child[]) => Child} */
  const cellsOf = (tag, cells) => cells.map((cell, at) => html(tag, { class: classes[at] }, cell));
  const head = html("tr", {}, cellsOf("th", Object.keys(columns)));
  const body = rows.map((row) => html("tr", { class: row.kind }, cellsOf("td", row.cells)));
  return html("table", { class: kind }, html("thead", {}, head), html("tbody", {}, body));
}

/**
 * Shows a failure that belongs to no part of the page.
 * @param {string} text
 */
export function notify(text) {
  find("#notice", HTMLElement).textContent = text;
}

/**
 * Resolves to whether the person agrees.
 * @param {string} question
 * @param {string} words
 * @param {Child} [more] What is asked for with it
 * @returns {Promise<boolean>}
 */
export async function agrees(question, words, more) {
  const cancel = html("button", { onclick: () => dialog.close("") }, "Cancel");
  const agree = html("button", { class: "primary", onclick: () => dialog.close("yes") }, words);
  /** @type {HTMLDialogElement} */
  const dialog = html(
    "dialog",
    { "aria-label": words },
    html("p", {}, question),
    more,
    html("div", { class: "line" }, cancel, agree),
  );
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) instead(() => agree.click())(event);
  });
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return dialog.returnValue === "yes";
}

/**
 * Resolves to the file that the person picks, and never if they pick none.
 * @returns {Promise<File>}
 */
export function chooseFile() {
  const input = html("input", { type: "file" });
  input.click();
  return new Promise((resolve) => input.addEventListener("change", () => input.files && resolve(input.files[0])));
}
