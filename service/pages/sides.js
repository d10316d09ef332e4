// The pictures that come with a check's front: its back, and any coupon or stub.

import { chooseFile, fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { keyButton } from "./keyboard.js";
import { canvas, loadPicture } from "./picture.js";
import { call } from "./session.js";
import { placeOf } from "./words.js";

const WIDEST = 1000;

/**
 * @param {string} path
 * @param {string} caption
 */
function figure(path, caption) {
  const target = canvas(caption);
  /** @param {ImageBitmap} picture */
  const fillIn = (picture) => {
    const scale = Math.min(WIDEST / picture.width, 1);
    Object.assign(target, { width: scale * picture.width, height: scale * picture.height });
    target.getContext("2d")?.drawImage(picture, 0, 0, target.width, target.height);
    picture.close();
  };
  loadPicture(path).then(fillIn, () =>
    target.replaceWith(html("span", { class: "faint" }, "The picture did not load")),
  );
  return html("figure", {}, html("figcaption", { class: "clipped" }, caption), target);
}

export class Sides {
  element = html("div", { class: "sides" });
  status = html("span", { role: "status" });
  drawn = "";

  /**
   * @param {Api.Item} item
   * @param {(item: Api.Item) => void} onChange Told when the item has got another back
   */
  constructor(item, onChange) {
    this.item = item;
    this.onChange = onChange;
  }

  /** @param {Api.Item} item */
  show(item) {
    const { back, enclosures = [] } = item.record;
    const facts = JSON.stringify([back, enclosures]);
    this.item = item;
    if (facts === this.drawn || !item.width || !("payer_id" in item.values)) return;
    this.drawn = facts;
    fill(
      this.element,
      back && figure(`v1/items/${item.id}/back`, `Back: ${placeOf(back.source)}`),
      enclosures.map(({ source }, at) =>
        figure(`v1/items/${item.id}/enclosures/${at + 1}`, `With it: ${placeOf(source)}`),
      ),
      html(
        "div",
        { class: "line" },
        keyButton(["Alt+B", back ? "Replace the back" : "Add the back", () => this.addBack()], { tabindex: -1 }),
        this.status,
      ),
    );
  }

  async addBack() {
    const form = new FormData();
    form.append("file", await chooseFile());
    Object.assign(this.status, { className: "faint", textContent: "Reading it…" });
    try {
      /** @type {Api.Item} */
      const item = await call("PUT", `v1/items/${this.item.id}/back`, form, { seconds: 120 });
      [this.drawn, this.status.textContent] = ["", ""];
      this.onChange(item);
    } catch (problem) {
      Object.assign(this.status, { className: "error", textContent: Problem.from(problem).message });
    }
  }
}
