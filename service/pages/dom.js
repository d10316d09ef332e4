// Building elements. Strings only ever become text nodes, so a payee or a file name cannot become markup.

function filled(element, attributes, children) {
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

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const row = (tag, cells, numeric = []) =>
  html("tr", {}, cells.map((cell, column) => html(tag, { class: numeric.includes(column) && "number" }, cell)));

export function notify(text, isError = false) {
  const notice = document.querySelector("#notice");
  notice.textContent = notice.title = text;
  notice.className = isError ? "error" : "";
}
