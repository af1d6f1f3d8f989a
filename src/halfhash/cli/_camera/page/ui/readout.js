// What was found, in words, and how long each stage took.

import { $, setText } from "./dom.js";

let arrivals = [];

export function clearReadout() {
  setText($("#found"), "Looking…");
}

export function showReadout({ width, height, sightings, stages }, live) {
  // Sorted, since the order by strength changes from frame to frame.
  const names = sightings.map(({ name }) => name).sort();
  setText($("#found"), names.length ? `Found ${names.join(", ")}` : "No known picture in view");

  const now = performance.now();
  arrivals = live ? [...arrivals.filter((time) => time > now - 1000), now] : [];
  if (!stages) return;
  setText($("#frame-facts"), `${width} × ${height}${live ? ` · ${arrivals.length} fps` : ""}`);
  const total = stages.reduce((sum, ms) => sum + ms);
  [...stages, total].forEach((ms, i) => setText($("dd", $("#stages").children[i]), ms.toFixed(1)));
  stages.forEach((ms, i) => ($("#shares").children[i].style.flexGrow = (100 * ms) / (total || 1)));
}
