// Files dragged onto the page.

/** Calls `take` with the files, and the element that they fell on. */
export function onDrop(take) {
  let depth = 0; // Each child that the pointer crosses is entered and left in its turn.
  const listen = (type, handle) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event);
      document.body.classList.toggle("dragging", depth > 0);
    });
  listen("dragenter", () => depth++);
  listen("dragleave", () => depth--);
  listen("dragover", () => {});
  listen("drop", ({ dataTransfer, target }) => {
    depth = 0;
    take([...dataTransfer.files], target);
  });
}
