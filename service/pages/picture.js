// Parts of an item's page, turned upright, with its fields outlined.

import { html } from "./dom.js";
import { call } from "./session.js";

/** @type {(item: Api.Item) => Api.Polygon} */
export function wholePage(item) {
  const [width, height] = [item.width ?? 0, item.height ?? 0];
  return [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ];
}

/** @param {string} label */
export const canvas = (label) =>
  html("canvas", { class: "picture", role: "img", "aria-label": label, width: 0, height: 0 });

/**
 * Resolves to a decoded picture, which the caller closes.
 * @param {string} path
 * @param {number} [seconds]
 */
export async function loadPicture(path, seconds) {
  /** @type {Blob} */
  const file = await call("GET", path, null, { as: "blob", seconds });
  return createImageBitmap(file);
}

/**
 * Resolves to the decoded page, which the caller closes.
 * @param {Api.Item} item
 */
export function loadPage(item) {
  return loadPicture(`v1/items/${item.id}/image`, 15);
}

/**
 * @param {HTMLCanvasElement} target
 * @param {ImageBitmap} page
 * @param {Api.Item} item
 * @param {object} options
 * @param {Api.Polygon | null} [options.around] Clockwise from the top left of what it holds. By default the check
 * @param {number} [options.margin] A share of its height
 * @param {number} [options.longest] The most pixels of the longer side
 * @param {boolean} [options.outlined] Whether the fields are outlined
 * @param {string[]} [options.marked] The fields whose outlines stand out
 * @param {number} [options.quarters] Quarter turns, clockwise
 */
export function draw(
  target,
  page,
  item,
  { around, margin = 0.02, longest = 1400, outlined = false, marked = [], quarters = 0 } = {},
) {
  const corners = around ?? item.record.polygon ?? wholePage(item);
  const [[x0, y0], [x1, y1]] = corners;
  const turn = (quarters * Math.PI) / 2 - Math.atan2(y1 - y0, x1 - x0);
  const xs = corners.map(([x, y]) => x * Math.cos(turn) - y * Math.sin(turn));
  const ys = corners.map(([x, y]) => x * Math.sin(turn) + y * Math.cos(turn));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [wide, high] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const pad = margin * Math.min(wide, high);
  const scale = Math.min(longest / (Math.max(wide, high) + 2 * pad), 1);
  Object.assign(target, { width: Math.ceil(scale * (wide + 2 * pad)), height: Math.ceil(scale * (high + 2 * pad)) });
  const pen = target.getContext("2d", { willReadFrequently: true });
  if (!pen) throw new Error("The browser cannot draw the picture.");
  pen.imageSmoothingQuality = "medium";
  pen.setTransform(scale, 0, 0, scale, scale * (pad - left), scale * (pad - top));
  pen.rotate(turn);
  pen.drawImage(page, 0, 0, item.width ?? page.width, item.height ?? page.height);
  for (const [name, field] of Object.entries(outlined ? item.record.fields : {})) {
    if (!field?.polygon) continue;
    const isMarked = marked.includes(name);
    Object.assign(pen, {
      strokeStyle: isMarked ? "#e07b00" : "#2a76db99",
      lineWidth: Math.max(wide, high) / (isMarked ? 300 : 550),
    });
    pen.stroke(new Path2D(`M${field.polygon.join("L")}Z`));
  }
  pen.getImageData(0, 0, 1, 1); // or the browser would put the drawing off until it is shown
}

/**
 * A picture of the whole check that fills itself in.
 * @param {Api.Item} item
 * @param {string} label
 * @param {number} longest
 */
export function thumbnail(item, label, longest) {
  const target = canvas(label);
  /** @param {ImageBitmap} page */
  const fillIn = (page) => {
    draw(target, page, item, { longest, outlined: true });
    page.close();
  };
  if (item.width)
    loadPage(item).then(fillIn, () => target.replaceWith(html("span", { class: "faint" }, "The picture did not load")));
  return item.width ? target : html("span", { class: "faint" }, "No picture");
}
