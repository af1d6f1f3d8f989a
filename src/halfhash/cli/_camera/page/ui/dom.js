// Small helpers for the document. Text goes in only as textContent, so a name is never markup.

export const $ = (selector, root = document) => root.querySelector(selector);

export const fromTemplate = (selector) => $(selector).content.firstElementChild.cloneNode(true);

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Leaves the same text alone, so that a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes `button` open the chooser of a hidden file input. */
export function onChoose(button, input, take) {
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // Or choosing the same file again would be no change.
    if (files.length) take(files);
  });
}

/** Adds a message to a region. The tone is "note", "warning" or "error". */
export function notify(region, tone, text) {
  const notice = fromTemplate("#notice");
  notice.classList.add(tone);
  $("p", notice).textContent = text;
  $("button", notice).addEventListener("click", () => notice.remove());
  region.append(notice);
}
