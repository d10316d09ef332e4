// The pictures that come with a check's front: its back, and any coupon or stub.

import { agrees, chooseFile, fill, html } from "./dom.js";
import { Problem } from "./http.js";
import { keyButton } from "./keyboard.js";
import { canvas, loadPicture, thumbnail } from "./picture.js";
import { call } from "./session.js";
import { placeOf } from "./words.js";

const WIDEST = 1000;
const LEAST_SHARE_OF_A_STUB = 0.2;

/**
 * @param {string} path
 * @param {string} caption
 * @param {string} [kind] Its class
 * @param {number[]} rows The shares of its height at which the part to show begins and ends
 */
function figure(path, caption, kind, [top, bottom] = [0, 1]) {
  const target = canvas(caption);
  /** @param {ImageBitmap} picture */
  const fillIn = (picture) => {
    const scale = Math.min(WIDEST / picture.width, 1);
    Object.assign(target, { width: scale * picture.width, height: scale * picture.height * (bottom - top) });
    target.getContext("2d")?.drawImage(picture, 0, -top * scale * picture.height, target.width, scale * picture.height);
    picture.close();
  };
  loadPicture(path).then(fillIn, () =>
    target.replaceWith(html("span", { class: "faint" }, "The picture did not load")),
  );
  return html("figure", { class: kind }, html("figcaption", { class: "clipped" }, caption), target);
}

/**
 * Returns the part of the page above or below the check, whichever is higher, or else the whole page.
 * @param {Api.Item} item
 */
function besideTheCheck({ record, height }) {
  const shares = (record.polygon ?? [[0, 0]]).map(([, y]) => y / (height ?? 1));
  const [top, bottom] = [Math.min(...shares), Math.max(...shares)];
  if (Math.max(top, 1 - bottom) < LEAST_SHARE_OF_A_STUB) return [0, 1];
  return top > 1 - bottom ? [0, top] : [bottom, 1];
}

export class Sides {
  element = html("div", { class: "sides" });
  status = html("span", { role: "status" });
  loose = html("div", { class: "loose" });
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
    const { back, enclosures = [], remittance } = item.record;
    const facts = JSON.stringify([back, enclosures]);
    this.item = item;
    if (facts === this.drawn || !item.width || !("payer_id" in item.values)) return;
    this.drawn = facts;
    fill(
      this.element,
      back && figure(`v1/items/${item.id}/back`, `Back: ${back.text ?? placeOf(back.source)}`),
      remittance && !enclosures.length && figure(`v1/items/${item.id}/image`, "The stub", "stub", besideTheCheck(item)),
      enclosures.map(({ source }, at) =>
        figure(`v1/items/${item.id}/enclosures/${at + 1}`, `With it: ${placeOf(source)}`, remittance && "stub"),
      ),
      html(
        "div",
        { class: "line" },
        keyButton(["Alt+B", back ? "Replace the back" : "Add the back", () => this.addBack()], { tabindex: -1 }),
        !back && html("button", { tabindex: -1, onclick: () => this.#offerLooseBacks() }, "Choose a loose back"),
        item.counted &&
          item.state !== "waiting" &&
          !item.returned_as &&
          html("button", { tabindex: -1, onclick: () => this.#noteReturn() }, "The bank returned it"),
        this.status,
      ),
      fill(this.loose),
    );
  }

  async addBack() {
    const form = new FormData();
    form.append("file", await chooseFile());
    await this.#trying("Reading it…", async () =>
      this.#got(await call("PUT", `v1/items/${this.item.id}/back`, form, { seconds: 120 })),
    );
  }

  #offerLooseBacks() {
    /** @param {Api.Item} back */
    const offer = (back) => {
      const take = async () => this.#got(await call("POST", `v1/items/${this.item.id}/loose-back`, { id: back.id }));
      const place = placeOf(back.record.source);
      return html(
        "button",
        { onclick: () => this.#trying("", take) },
        thumbnail(back, `Picture of ${place}`, 500),
        place,
      );
    };
    return this.#trying("Looking…", async () => {
      /** @type {Pick<Api.Found, "items">} */
      const { items } = await call("GET", `v1/batches/${this.item.batch_id}/loose-backs`);
      fill(this.loose, items.length ? items.map(offer) : "Every back of this batch has its check.");
    });
  }

  async #noteReturn() {
    const reason = html("input", {
      maxlength: 200,
      "aria-label": "The bank's reason",
      placeholder: "Not sufficient funds",
    });
    if (!(await agrees("Why did the bank return this check?", "Note the return", reason))) return;
    await this.#trying("", async () => {
      /** @type {Api.Item} */
      const { batch_id } = await call("POST", `v1/items/${this.item.id}/return`, {
        reason: reason.value.trim() || "No reason given",
      });
      location.hash = `#/batch/${batch_id}`;
    });
  }

  /** @param {Api.Item} item With another back */
  #got(item) {
    this.drawn = "";
    this.onChange(item);
  }

  /**
   * @param {string} words What shows meanwhile
   * @param {() => Promise<unknown>} work
   */
  async #trying(words, work) {
    Object.assign(this.status, { className: "faint", textContent: words });
    try {
      await work();
      this.status.textContent = "";
    } catch (problem) {
      Object.assign(this.status, { className: "error", textContent: Problem.from(problem).message });
    }
  }
}
