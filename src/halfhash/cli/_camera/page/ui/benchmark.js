// The benchmark's button, and its results as a table and as text to copy.

import { $, fromTemplate, notify } from "./dom.js";
import { ask } from "./requests.js";

const button = $("#run");
const report = $("#report");
const notices = $("#benchmark-notices");

export function setUpBenchmark() {
  button.addEventListener("click", run);
  $("#copy").addEventListener("click", copy);
}

async function run() {
  // Not `disabled`, which would drop the keyboard's focus.
  if (button.getAttribute("aria-disabled") === "true") return;
  button.setAttribute("aria-disabled", true);
  button.textContent = "Running…";
  notices.replaceChildren();
  try {
    show(await ask("benchmark"));
  } catch (error) {
    notify(notices, "error", `The benchmark stopped. ${error.message}`);
  }
  button.setAttribute("aria-disabled", false);
  button.textContent = "Run again";
}

function show({ setting, results }) {
  $("#results tbody").replaceChildren(...results.map(row));
  const lines = results.map((result) => `${result.name}: ${time(result)} (${result.work})`);
  report.value = ["halfhash benchmark", ...lines, setting, navigator.userAgent].join("\n");
  $("#results").hidden = $("#copy").hidden = false;
}

const time = ({ value, unit }) => `${Number(value.toPrecision(3))} ${unit}`;

function row(result) {
  const element = fromTemplate("#result");
  $("span", element).textContent = result.name;
  $("small", element).textContent = result.work;
  $("td", element).textContent = time(result);
  return element;
}

async function copy() {
  notices.replaceChildren();
  try {
    await navigator.clipboard.writeText(report.value);
    notify(notices, "note", "Copied, with the model and the browser's name.");
  } catch {
    report.hidden = false;
    report.select();
    notify(notices, "warning", "The browser keeps this page from the clipboard. Copy the selected text.");
  }
}
