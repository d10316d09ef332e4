// The drop zone. Files go up in their order, a few at a time, and go on while the person does other things.

import { find, html, notify } from "./dom.js";
import { Problem, pause, randomId } from "./http.js";
import { schema } from "./schema.js";
import { call } from "./session.js";
import { setup } from "./setup.js";

const FILES_AT_ONCE = 8;
const BYTES_AT_ONCE = 20e6;
const NAMES_AT_ONCE = 60; // the server takes only short JSON
const RETRIES = 20;
const SECONDS_TO_READ = 1800;
const progress = find("#progress", HTMLElement);
/** @type {string[]} */
const batchesUnderWay = [];
let sending = Promise.resolve();
let [done, dropped] = [0, 0];
/** @type {boolean | undefined} What the person last said of their scans. */
let hadBacks;

/** Tells when an upload has begun, added to its batch, or ended. */
export const uploads = new EventTarget();
/** @param {string} [batch] */
export const isUploading = (batch) => (batch ? batchesUnderWay.includes(batch) : batchesUnderWay.length > 0);

/**
 * @param {string} words
 * @param {(files: File[]) => string | Promise<string>} batchFor Gives the id of the batch to fill
 */
export function dropZone(words, batchFor) {
  const chooser = html("input", { type: "file", multiple: true, "aria-label": words });
  const onchange = () => {
    hadBacks = duplex.checked;
  };
  /** @type {HTMLInputElement} */
  const duplex = html("input", { type: "checkbox", checked: hadBacks, onchange });
  const payers = html("input", { type: "checkbox", checked: true });
  const aboutPayers = html("label", { class: "faint", hidden: true }, payers, " Review checks with no payer matched");
  const issued = html("input", { type: "checkbox", checked: true });
  const aboutIssued = html("label", { class: "faint", hidden: true }, issued, " Hold them against the issued checks");
  const unapplied = html("input", { type: "checkbox", checked: true });
  const aboutInvoices = html("label", { class: "faint", hidden: true }, unapplied, " Review unapplied payments");
  const defaults = setup().then((server) => {
    duplex.checked = hadBacks ?? server.duplex ?? false;
    aboutPayers.hidden = !server.payer_table;
    aboutIssued.hidden = !server.issued;
    aboutInvoices.hidden = !server.invoices;
    return server;
  });
  const zone = html(
    "section",
    { class: "drop" },
    html(
      "label",
      { class: "choose" },
      chooser,
      html("strong", {}, words),
      "Scans, photos, PDFs, cash letters or a folder",
    ),
    html(
      "div",
      { class: "line" },
      html("label", { class: "faint" }, duplex, " The scans include backs or coupons"),
      aboutPayers,
      aboutIssued,
      aboutInvoices,
    ),
  );
  /** @param {File[]} files */
  async function take(files) {
    chooser.value = "";
    if (!files.length) return;
    const { payer_table, invoices, refer_on = [] } = await defaults;
    const added = [
      payer_table && payers.checked && "unmatched_payer",
      invoices && unapplied.checked && "unapplied",
    ].filter(Boolean);
    const flags = added.length ? [...refer_on, ...added] : [];
    const options = [
      `duplex=${duplex.checked}`,
      `use_issued=${issued.checked}`,
      ...flags.map((flag) => `refer_on=${flag}`),
    ].join("&");
    const ordered = duplex.checked ? frontsFirst(files) : files;
    const batch = await batchFor(ordered);
    // So the batch knows what it lacks if this page is closed.
    for (let at = 0; at < files.length; at += NAMES_AT_ONCE)
      await post(`v1/batches/${batch}/awaited`, {
        files: ordered.slice(at, at + NAMES_AT_ONCE).map(({ name }) => name),
      });
    enqueue(ordered, options, batch);
  }
  chooser.addEventListener("change", () => take([...(chooser.files ?? [])]));
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const items = [...(dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    await take((await Promise.all(found)).flat());
  });
  return zone;
}

/**
 * @param {File[]} files
 * @param {string} options
 * @param {string} batch
 */
function enqueue(files, options, batch) {
  batchesUnderWay.push(batch);
  dropped += files.length;
  tell();
  sending = sending.then(async () => {
    for (const group of groupsOf(files)) {
      await upload(group, batch, options);
      done += group.length;
      tell();
    }
    batchesUnderWay.shift();
    tell();
  });
}

function tell() {
  if (!isUploading()) done = dropped = 0;
  progress.textContent = done < dropped ? `Reading file ${done + 1} of ${dropped}. Keep this page open.` : "";
  uploads.dispatchEvent(new Event("change"));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  // Chromium has no classes of these names to test with `instanceof`.
  const [file, folder] = /** @type {[FileSystemFileEntry, FileSystemDirectoryEntry]} */ ([entry, entry]);
  if (entry.isFile) return [await new Promise((resolve, reject) => file.file(resolve, reject))];
  const reader = folder.createReader();
  const entries = [];
  /** @returns {Promise<FileSystemEntry[]>} */
  const more = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await more(); some.length; some = await more()) entries.push(...some);
  const visible = entries.filter(({ name }) => !/^(\.|thumbs\.db$|desktop\.ini$)/i.test(name));
  visible.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return (await Promise.all(visible.map(filesIn))).flat();
}

/**
 * Moves each back to just after the front of its name. The server does so too, but sees only one group at a time.
 * @param {File[]} files
 */
function frontsFirst(files) {
  const side = new RegExp(schema.side_pattern);
  const sided = files.map((file) => {
    const stem = file.name.toLowerCase().replace(/\.[^.]*$/, "");
    const found = stem.match(side);
    return { file, name: stem.replace(side, ""), side: found && (found[1] || found[2] ? "front" : "back") };
  });
  const alike = Map.groupBy(sided, ({ name, side }) => `${side} ${name}`);
  return sided.flatMap(({ file, name, side }) => {
    const [fronts, backs] = [alike.get(`front ${name}`), alike.get(`back ${name}`)];
    if (!side || fronts?.length !== 1 || backs?.length !== 1) return [file];
    return side === "front" ? [file, backs[0].file] : [];
  });
}

/** @param {File[]} files */
function* groupsOf(files) {
  /** @type {File[]} */
  let group = [];
  for (const file of files) {
    const bytes = group.reduce((sum, { size }) => sum + size, file.size);
    if (group.length === FILES_AT_ONCE || (group.length && bytes > BYTES_AT_ONCE)) {
      yield group;
      group = [];
    }
    group.push(file);
  }
  yield group;
}

/**
 * @param {File[]} files
 * @param {string} batch
 * @param {string} options
 */
async function upload(files, batch, options) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  try {
    await post(`v1/checks?batch=${batch}&${options}`, form);
  } catch (error) {
    const problem = Problem.from(error);
    // One file may be too much for the server, and the others not.
    const isWorthSplitting = files.length > 1 && [413, 504].includes(problem.status);
    for (const file of files)
      await (isWorthSplitting ? upload([file], batch, options) : noteRefusal(file, batch, problem));
  }
}

/**
 * @param {File} file
 * @param {string} batch
 * @param {Problem} problem
 */
async function noteRefusal({ name }, batch, { message }) {
  try {
    await post(`v1/batches/${batch}/refusals`, { file: name.slice(-200), cause: message.slice(0, 200) });
  } catch {
    notify(`${name} and perhaps other files are not in the batch. ${message}`);
  }
}

/**
 * @param {string} path
 * @param {object} body
 */
async function post(path, body) {
  const key = randomId();
  for (let retry = 0; ; retry++) {
    try {
      return await call("POST", path, body, { key, seconds: SECONDS_TO_READ });
    } catch (error) {
      const problem = Problem.from(error);
      if (!problem.mayPass || retry === RETRIES) throw problem;
      progress.textContent = `${problem.message} Trying again.`;
      await pause(problem.retryAfter || 2);
    }
  }
}
