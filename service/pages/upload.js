// The drop zone. Files go up in their order, a few at a time, and a retry queues nothing twice.

import { call, randomId } from "./api.js";
import { html, notify } from "./dom.js";

const FILES_AT_ONCE = 8;
const BYTES_AT_ONCE = 20e6;
const RETRIES = 20;

/** `batchFor(files)` gives the id of the batch to fill, and `done(id)` is called at the end. */
export function dropZone(words, batchFor, done) {
  const chooser = html("input", { type: "file", multiple: true, "aria-label": words });
  const duplex = html("input", { type: "checkbox" });
  const progress = html("progress", { hidden: true });
  const zone = html(
    "section",
    { class: "drop" },
    html("label", { class: "choose" }, chooser, html("strong", {}, words), "Scans, photos, PDFs, cash letters or a folder"),
    progress,
    html("label", { class: "faint" }, duplex, " The scans include backs"),
  );

  async function take(files) {
    if (!files.length) return;
    if (!progress.hidden) return notify("Wait until the files that you dropped before have been read.", true);
    const warnOfLeaving = (event) => event.preventDefault();
    Object.assign(progress, { hidden: false, max: files.length, value: 0 });
    addEventListener("beforeunload", warnOfLeaving);
    try {
      const batch = await batchFor(files);
      const refusals = [];
      for (const group of groupsOf(files)) {
        notify(`Reading file ${progress.value + 1} of ${files.length}`);
        refusals.push(...(await upload(group, `v1/checks?batch=${batch}&duplex=${duplex.checked}`)));
        progress.value += group.length;
      }
      notify(`${files.length - refusals.length} of ${files.length} files taken`, refusals.length > 0);
      if (refusals.length) sessionStorage[batch] = [sessionStorage[batch], ...refusals].filter(Boolean).join("\n");
      if (zone.isConnected) await done(batch);
    } finally {
      removeEventListener("beforeunload", warnOfLeaving);
      progress.hidden = true;
      chooser.value = "";
    }
  }

  chooser.addEventListener("change", () => take([...chooser.files]));
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const dropped = [...dataTransfer.items].filter((item) => item.kind === "file");
    const found = dropped.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    await take((await Promise.all(found)).flat());
  });
  return zone;
}

/** The files that this tab could not put in a batch, each with the cause. */
export const refusalsOf = (batch) => sessionStorage[batch]?.split("\n") ?? [];

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, entries] = [entry.createReader(), []];
  const more = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await more(); some.length; some = await more()) entries.push(...some);
  const visible = entries.filter(({ name }) => !/^(\.|thumbs\.db$|desktop\.ini$)/i.test(name));
  visible.sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(visible.map(filesIn))).flat();
}

function* groupsOf(files) {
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

async function upload(files, path) {
  const [form, headers] = [new FormData(), { "Idempotency-Key": randomId() }];
  for (const file of files) form.append("file", file);
  for (let retry = 0; ; retry++) {
    try {
      await call("POST", path, form, headers);
      return [];
    } catch (problem) {
      if ((problem.status === 503 || problem.code === "offline") && retry < RETRIES) {
        notify(`${problem.message} Trying again.`, true);
        await new Promise((resolve) => setTimeout(resolve, 1000 * (problem.retryAfter || 2)));
      } else if (problem.status === 413 && files.length > 1) {
        const refusals = [];
        for (const file of files) refusals.push(...(await upload([file], path)));
        return refusals;
      } else {
        return files.map(({ name }) => `${name}: ${problem.message}`);
      }
    }
  }
}
