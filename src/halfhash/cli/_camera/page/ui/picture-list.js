// The gallery's pictures as tiles, and the large view of one.

import { $, fromTemplate, plural } from "./dom.js";

const MAX_TILES = 60;

const list = $("#pictures");
const filter = $("#filter");
const preview = $("#preview");
let seen = [];
let nListed = 0;

/**
 * `pictures` maps each name to { url, flag, credit }. All three are optional, since a gallery file
 * holds no pixels.
 */
export function listPictures(pictures, remove) {
  filter.hidden = pictures.size <= MAX_TILES;
  filter.oninput = () => listPictures(pictures, remove);
  const wanted = filter.hidden ? "" : filter.value.toLowerCase();
  const matching = [...pictures].filter(([name]) => name.toLowerCase().includes(wanted));
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...matching.slice(-MAX_TILES).map((entry) => tile(...entry, remove)));
  if (pictures.size > nListed && nListed) list.scrollTop = list.scrollHeight;
  nListed = pictures.size;
  markSeen(seen);
  if (hadFocus) $("#gallery-title").focus();
  $("#picture-count").textContent = plural(pictures.size, "picture");
  $("#unlisted").hidden = matching.length <= MAX_TILES;
  $("#unlisted").textContent = `These are the last ${MAX_TILES} of ${plural(matching.length, "picture")}.`;
}

export function markSeen(names) {
  seen = names;
  for (const item of list.children) item.classList.toggle("seen", names.includes($(".name", item).textContent));
}

function tile(name, { url, flag = "", credit = "" }, remove) {
  const item = fromTemplate("#picture");
  const thumbnail = $(".thumbnail", item);
  Object.assign($(".name", item), { textContent: name, title: name });
  $(".flag", item).textContent = flag;
  $(".remove", item).setAttribute("aria-label", `Remove ${name}`);
  $(".remove", item).addEventListener("click", () => remove(name));
  thumbnail.setAttribute("aria-label", `Open ${name}`);
  thumbnail.addEventListener("click", () => showLarge(name, url, credit));
  item.classList.toggle("name-only", !url);
  if (url) $("img", item).src = url;
  else thumbnail.remove();
  return item;
}

function showLarge(name, url, credit) {
  $("#preview-name").textContent = name;
  $("#preview-credit").textContent = credit;
  Object.assign($("img", preview), { src: url, alt: name });
  preview.showModal();
}

$("#print").addEventListener("click", () => print());
