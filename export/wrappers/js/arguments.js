// Checks of the types of arguments. The runtime checks their values.

const ROWS = { Uint8Array: 0, Uint8ClampedArray: 0, Int8Array: 1, Int16Array: 2, Float32Array: 3 };
const FORMATS = ["grey", "rgb", "bgr", "rgba", "bgra", "yuyv", "rgb565le", "rgb565be"];
const DRAWABLE = /^(HTML(Canvas|Video|Image)Element|OffscreenCanvas|ImageBitmap|VideoFrame)$/;
let context;

// Unlike instanceof, this knows a value from another frame.
export const typeOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

export function refuse(name, needed, value) {
  throw new TypeError(`${name} must be ${needed}, not ${typeOf(value)}.`);
}

export const typed = (name, value, type) =>
  typeof value === type ? value : refuse(name, `a ${type}`, value);

export function int32(name, value) {
  if (typed(name, value, "number") === (value | 0)) return value;
  throw new RangeError(`${name} must be a whole number of 32 bits, not ${value}.`);
}

export function choice(name, value, choices) {
  if (choices.includes(typed(name, value, "string"))) return choices.indexOf(value);
  throw new RangeError(`${name} must be one of ${choices.join(", ")}, not "${value}".`);
}

export const options = (value = {}) =>
  typeOf(value) === "Object" ? value : refuse("The options", "an object", value);

export const bytes = (name, value) =>
  ROWS[typeOf(value)] === 0 ? value : refuse(name, "a Uint8Array", value);

export const rows = (value) => [
  ROWS[typeOf(value)] ?? refuse("rows", "a Uint8, Int8, Int16 or Float32Array", value),
  value,
];

export const text = (value) => new TextEncoder().encode(typed("name", value, "string"));

export function ids(name, values) {
  if (typeof values !== "object" || !values?.[Symbol.iterator]) refuse(name, "a list", values);
  return BigInt64Array.from([...values], (id) => {
    if (Number.isSafeInteger(id)) return BigInt(id);
    if (typeof id !== "number" && BigInt.asIntN(64, typed("An id", id, "bigint")) === id) return id;
    throw new RangeError(`An id must be a safe integer or a bigint of 64 bits, not ${id}.`);
  });
}

export const optionalIds = (name, values) => (values == null ? [0, -1] : [ids(name, values)]);

export function image(source) {
  if (DRAWABLE.test(typeOf(source))) source = draw(source);
  if (!source?.data) refuse("image", "ImageData, pixels, a canvas, a video or an image", source);
  const { data, width, height, stride = 0, format = "rgba", rotation = 0 } = source;
  return [
    bytes("data", data),
    int32("width", width),
    int32("height", height),
    int32("stride", stride),
    choice("format", format, FORMATS),
    int32("rotation", rotation),
  ];
}

function draw(source) {
  const width = source.videoWidth ?? source.naturalWidth ?? source.displayWidth ?? source.width;
  const height = source.videoHeight ?? source.naturalHeight ?? source.displayHeight ?? source.height;
  if (!width || !height || source.readyState < 2 || source.complete === false)
    throw new RangeError("The image has no pixels. Wait until it has loaded.");
  if (Math.max(width, height) > 8192) return { data: new Uint8Array(), width, height }; // refused
  // An image from another origin spoils a canvas for good, so only one that was read is kept.
  const own = context ?? new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  context = undefined;
  if (own.canvas.width !== width || own.canvas.height !== height)
    Object.assign(own.canvas, { width, height });
  own.fillStyle = "white";
  own.fillRect(0, 0, width, height);
  own.drawImage(source, 0, 0, width, height);
  const pixels = own.getImageData(0, 0, width, height);
  context = own;
  return pixels;
}
