// Adds pictures to the gallery and removes them, and opens and saves its file.

import { CREDITS, sampleFile } from "../samples.js";
import { $, notify, onChoose, plural } from "./dom.js";
import { listPictures } from "./picture-list.js";
import { ask } from "./requests.js";

const MAGIC = [0x89, 0x48, 0x48, 0x47];

const notices = $("#gallery-notices");
const pictures = new Map();
// The visitor's own pictures that are in no file yet.
const unsaved = new Set();
let onChange;
let lastAction = Promise.resolve();

/** A gallery with no pictures starts with the bundled ones. */
export async function setUpGallery(names, changed) {
  onChange = changed;
  replaceAll(names);
  if (!names.length) await addBundled();
  refresh();
  onChoose($("#add"), $("#picture-files"), changeGallery);
  onChoose($("#open"), $("#gallery-file"), ([file]) => act(() => open(file)));
  $("#add-bundled").addEventListener("click", () => act(addBundled));
  $("#save").addEventListener("click", () => act(save));
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
}

export async function isGalleryFile(file) {
  // A folder cannot be read, and gets its message as a picture.
  const start = new Uint8Array(await file.slice(0, MAGIC.length).arrayBuffer().catch(() => 0));
  return /\.hh[gim]$/i.test(file.name) || MAGIC.every((byte, i) => start[i] === byte);
}

/** Opens the gallery among the files, if there is one, and then adds the others to it. */
export function changeGallery(files) {
  act(async () => {
    const kinds = await Promise.all(files.map(isGalleryFile));
    const galleries = files.filter((_, i) => kinds[i]);
    if (galleries.length > 1) {
      throw new Error(`Those are ${galleries.length} galleries. Open one, or first merge them with “halfhash gallery”.`);
    }
    if (galleries.length) await open(galleries[0]).catch(report);
    const others = files.filter((_, i) => !kinds[i]);
    for (const [i, file] of others.entries()) {
      $("#picture-count").textContent = `Adding ${i + 1} of ${others.length}…`;
      await add(file).then((name) => unsaved.add(name), report);
    }
  });
}

/** Runs one action after another, and then shows the gallery as it is. */
function act(action) {
  lastAction = lastAction.then(async () => {
    notices.replaceChildren();
    await action().catch(report);
    refresh();
    onChange();
  });
}

function report(error) {
  notify(notices, "error", error.message);
}

function refresh() {
  listPictures(pictures, (name) => act(() => remove(name)));
  $("#add-bundled").hidden = [...CREDITS.keys()].every((name) => pictures.has(name));
}

async function add(file, credit) {
  const name = unusedName(file.name.replace(/(?<=.)\.[^.]*$/, ""));
  const { isPlain, duplicateOf, preview } = await ask("add", name, file);
  let flag;
  if (duplicateOf !== null) {
    flag = "Duplicate";
    notify(notices, "warning", `“${name}” looks the same as “${duplicateOf}”. Both are kept, and either may be found.`);
  }
  if (isPlain) {
    flag = "Too plain";
    notify(notices, "warning", `“${name}” has too little texture to be found reliably. Use a picture with more detail.`);
  }
  pictures.set(name, { url: URL.createObjectURL(preview), flag, credit });
  return name;
}

/** Phones give many photos one name, and a new one must not replace the last. */
function unusedName(stem) {
  let name = stem;
  for (let number = 2; pictures.has(name); number++) name = `${stem} ${number}`;
  return name;
}

async function addBundled() {
  for (const [name, credit] of CREDITS) {
    if (!pictures.has(name)) await add(await sampleFile(name), credit);
  }
}

async function remove(name) {
  await ask("remove", name);
  forget(name);
}

function forget(name) {
  URL.revokeObjectURL(pictures.get(name)?.url);
  pictures.delete(name);
  unsaved.delete(name);
}

function replaceAll(names) {
  for (const name of pictures.keys()) forget(name);
  for (const name of names) pictures.set(name, {});
}

async function open(file) {
  await ask("check", file);
  const question = `Replace the gallery with “${file.name}”? You have added ${plural(unsaved.size, "picture")} since it was saved.`;
  if (unsaved.size && !confirm(question)) return;
  replaceAll(await ask("open", file));
  notify(notices, "note", `Opened “${file.name}”. A gallery file holds no pixels, so its pictures have only names.`);
}

async function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await ask("save"));
  link.download = "pictures.hhg";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // Safari reads it after a prompt.
  unsaved.clear();
  notify(notices, "note", "In Python, open the download with halfhash.Gallery.load(\"pictures.hhg\").");
}
