// Outlines, names and keypoints, over the frame and in its pixels.

import { $ } from "./dom.js";

const svg = $("#frame svg");

export function drawOverlay({ width, height, sightings, keypoints }) {
  // The library puts the centres of pixels at whole numbers.
  svg.setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
  $("#keypoints").setAttribute("d", keypoints.map(({ x, y }) => `M${x} ${y}h0`).join(""));
  $("#outlines").replaceChildren(...sightings.map(outline));
  $("#labels").replaceChildren(...sightings.map((sighting) => label(sighting, width, height)));
}

export function clearOverlay() {
  drawOverlay({ width: 1, height: 1, sightings: [], keypoints: [] });
}

function outline({ corners }) {
  const polygon = document.createElementNS(svg.namespaceURI, "polygon");
  polygon.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
  return polygon;
}

/** The name sits on the picture's own top edge, or as near to it as the frame allows. */
function label({ name, corners: [left, right] }, width, height) {
  const percent = (axis, size) => Math.min(Math.max((50 * (left[axis] + right[axis])) / size, 1), 99);
  const [x, y] = [percent("x", width), percent("y", height)];
  const span = document.createElement("span");
  span.textContent = name;
  // Moving back by the same share of its own size keeps all of it inside.
  Object.assign(span.style, { left: `${x}%`, top: `${y}%`, translate: `${-x}% ${-y}%` });
  return span;
}
