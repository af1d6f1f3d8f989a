// The WebAssembly module, and the objects in its memory. Pointers stay in this file.

const BAD_FILE = 2;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const unclosed = new FinalizationRegistry((pointer) => wasm.free(pointer));
let wasm, starting;

export async function read(url) {
  // An import of node:fs would trouble bundlers.
  const files = url.protocol === "file:" && globalThis.process?.getBuiltinModule("node:fs");
  if (files) return files.promises.readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: status ${response.status}.`);
  return response.arrayBuffer();
}

async function instantiate() {
  try {
    const bytes = await read(new URL("./halfhash.wasm", import.meta.url));
    wasm = (await WebAssembly.instantiate(bytes)).instance.exports;
  } catch (error) {
    starting = undefined; // so that a later call tries again
    throw error;
  }
}

export const start = () => (starting ??= instantiate());
export const memorySize = () => wasm.memory.buffer.byteLength;
export const decode = (bytes) => decoder.decode(bytes);

function allocated(pointer) {
  if (!pointer) throw new RangeError("There is not enough memory.");
  return pointer >>> 0;
}

function textAt(pointer) {
  const bytes = new Uint8Array(wasm.memory.buffer, pointer >>> 0);
  return decode(bytes.subarray(0, bytes.indexOf(0)));
}

// Lends `use` the pointer to a copy of a typed array.
function withCopy({ buffer, byteOffset, byteLength }, use) {
  const pointer = allocated(byteLength < 2 ** 32 && wasm.allocate(byteLength));
  try {
    new Uint8Array(wasm.memory.buffer).set(new Uint8Array(buffer, byteOffset, byteLength), pointer);
    return use(pointer);
  } finally {
    wasm.release(pointer);
  }
}

// Takes a homography and a camera matrix in 18 floats, and gives 12, or null.
export function pose(matrices, width, height, realWidth) {
  return withCopy(Float32Array.of(...matrices, ...Array(12)), (at) =>
    wasm.pose(at, width, height, at + 36, realWidth, at + 72, at + 108)
      ? null
      : new Float32Array(wasm.memory.buffer, at + 72, 12).slice(),
  );
}

// A halfhash_object. It is freed by `close`, or once nothing refers to it.
export class Handle {
  #pointer = allocated(wasm.new());

  constructor() {
    unclosed.register(this, this.#pointer, this);
  }

  get isClosed() {
    return !this.#pointer;
  }

  get #open() {
    if (this.isClosed) throw new Error("This object is closed.");
    return this.#pointer;
  }

  close() {
    unclosed.unregister(this);
    wasm.free(this.#pointer);
    this.#pointer = 0;
  }

  get(name, ...numbers) {
    return wasm[name](this.#open, ...numbers);
  }

  text(name) {
    return textAt(this.get(name));
  }

  // A typed array stands for two arguments: a pointer, and a count of ids or else of bytes.
  call(name, ...values) {
    return this.#call(name, values, () => this);
  }

  // The pixels must stay where they are until the second call has read them.
  callOn(image, name, ...values) {
    return this.#call("set_image", image, () => this.call(name, ...values));
  }

  #call(name, values, next) {
    const at = values.findIndex(ArrayBuffer.isView);
    if (at >= 0) {
      const array = values[at];
      const size = array instanceof BigInt64Array ? array.length : array.byteLength;
      return withCopy(array, (copy) => this.#call(name, values.toSpliced(at, 1, copy, size), next));
    }
    const outcome = this.get(name, ...values.map((v) => (v instanceof Handle ? v.#open : v)));
    if (outcome) throw new (outcome === BAD_FILE ? Error : RangeError)(this.text("message"));
    return next();
  }

  result(number, Type = Uint8Array) {
    const length = this.get("result_size", number) / Type.BYTES_PER_ELEMENT;
    return new Type(wasm.memory.buffer, this.get("result", number) >>> 0, length).slice();
  }
}
