// Calls into the worker, which holds the library and the gallery.

// A worker from a blob inherits the page's Content-Security-Policy. One from a file would have
// none, unless the host sent it as a header.
const entry = `import ${JSON.stringify(new URL("../worker/main.js", import.meta.url))};`;
const url = URL.createObjectURL(new Blob([entry], { type: "text/javascript" }));
const worker = new Worker(url, { type: "module" });

// The worker answers in order.
const waiting = [];
let failure;

worker.onerror = () => {
  failure = new Error("Its worker failed. A file is missing, or this browser is too old.");
  for (const { reject } of waiting.splice(0)) reject(failure);
};

worker.onmessage = ({ data }) => {
  const { resolve, reject } = waiting.shift();
  if ("error" in data) reject(new Error(data.error));
  else resolve(data.result);
};

/** Calls a function of worker/main.js. An ImageBitmap among the arguments is given away. */
export function ask(name, ...args) {
  return new Promise((resolve, reject) => {
    if (failure) throw failure;
    worker.postMessage({ name, args }, args.filter((arg) => arg instanceof ImageBitmap));
    waiting.push({ resolve, reject });
  });
}
