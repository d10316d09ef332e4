// Building elements. Strings only ever become text nodes, so a payee or a file name cannot become markup.

export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** `columns` gives each heading its class, which its cells get too. A row is its cells, or `{cells, kind}`. */
export function table(kind, columns, rows) {
  const classes = Object.values(columns);
  const line = (tag, cells, kind) =>
    html(
      "tr",
      { class: kind },
      cells.map((cell, at) => html(tag, { class: classes[at] }, cell)),
    );
  const body = rows.map((row) => line("td", row.cells ?? row, row.kind));
  return html("table", { class: kind }, html("thead", {}, line("th", Object.keys(columns))), html("tbody", {}, body));
}

/** Shows a failure that belongs to no part of the page. */
export function notify(text) {
  document.querySelector("#notice").textContent = text;
}

/** Resolves to whether the person agrees. */
export function agrees(question, words) {
  const answer = (value, text, kind) => html("button", { class: kind, onclick: () => dialog.close(value) }, text);
  const dialog = html(
    "dialog",
    { "aria-label": words },
    html("p", {}, question),
    html("div", { class: "line" }, answer("", "Cancel"), answer("yes", words, "primary")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => (dialog.remove(), resolve(dialog.returnValue === "yes"))),
  );
}

/** Resolves to the file that the person picks, and never if they pick none. */
export function chooseFile() {
  const input = html("input", { type: "file" });
  input.click();
  return new Promise((resolve) => input.addEventListener("change", () => resolve(input.files[0])));
}
