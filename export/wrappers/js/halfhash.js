// Model, Index and Gallery. halfhash.d.ts describes them.
import * as check from "./arguments.js";
import { decode, Handle, pose, read, start } from "./runtime.js";

const CODES = 4;
const handles = new WeakMap();
const handle = (object) => handles.get(object);
const modelHandle = (model) =>
  model instanceof Model ? handle(model) : check.refuse("model", "a Model", model);

function make(Type, ...call) {
  const made = new Handle();
  try {
    return new Type(made.call(...call));
  } catch (error) {
    made.close();
    throw error;
  }
}

// Maps each run of `size` values.
const groups = (values, size, map) =>
  Array.from({ length: values.length / size }, (_, n) => map(values, n * size, n));

const hits = (done) =>
  groups(done.result(0, Int32Array), 3, (v, at) => ({
    query: v[at],
    index: v[at + 1],
    distance: v[at + 2],
  }));

function neighbours(done) {
  const [ids, distances] = [done.result(0, BigInt64Array), done.result(1, Float32Array)];
  const all = Array.from(ids, (id, at) => ({ id, distance: distances[at] }));
  const offsets = done.result(2, Int32Array);
  return Array.from(offsets.subarray(1), (end, query) => all.slice(offsets[query], end));
}

function pictures(done) {
  const names = done.result(1);
  let end = 0;
  return groups(done.result(0, Int32Array), 4, (v, at) => ({
    name: decode(names.subarray(end, (end += v[at]))),
    width: v[at + 1],
    height: v[at + 2],
    inliers: v[at + 3],
  }));
}

class Resource {
  constructor(made) {
    if (!(made instanceof Handle)) throw new TypeError("Call load or create instead of new.");
    handles.set(this, made);
  }

  close() {
    handle(this).close();
  }
}

async function load(Type, kind, file) {
  const [bytes] = await Promise.all([check.typeOf(file) === "URL" ? read(file) : file, start()]);
  const whole = check.typeOf(bytes) === "ArrayBuffer" ? new Uint8Array(bytes) : bytes;
  if (!ArrayBuffer.isView(whole)) check.refuse("file", "bytes or a URL", file);
  return make(Type, "open", kind, check.bytes("file", whole), 0);
}

export class Model extends Resource {
  static load = (file) => load(Model, 0, file);

  get featureCount() {
    return handle(this).get("features");
  }

  get bitCount() {
    return handle(this).get("bits");
  }

  get codeSize() {
    return handle(this).get("bytes");
  }

  get fingerprint() {
    return BigInt.asUintN(64, handle(this).get("fingerprint"));
  }

  get kernel() {
    return handle(this).text("kernel");
  }

  encode(rows) {
    const done = handle(this).call("encode", ...check.rows(rows));
    return done.result(0);
  }

  extract(image, options) {
    const { nKeypoints = 1000 } = check.options(options);
    const count = check.int32("nKeypoints", nKeypoints);
    const done = handle(this).callOn(check.image(image), "extract", count);
    const keypoints = groups(done.result(0, Float32Array), 5, (v, at) => ({
      x: v[at],
      y: v[at + 1],
      size: v[at + 2],
      angle: v[at + 3],
      strength: v[at + 4],
    }));
    return { keypoints, codes: done.result(1) };
  }

  match(queries, database, options) {
    const { ratio = 0.8, mutual = true, maxDistance = 2 ** 31 - 1 } = check.options(options);
    const codes = [check.bytes("queries", queries), check.bytes("database", database)];
    const rules = [
      check.typed("ratio", ratio ?? 0, "number"),
      check.typed("mutual", mutual, "boolean"),
      check.int32("maxDistance", maxDistance),
    ];
    return hits(handle(this).call("match", ...codes, ...rules));
  }

  knn(queries, database, k) {
    const codes = [check.bytes("queries", queries), check.bytes("database", database)];
    return hits(handle(this).call("knn", ...codes, check.int32("k", k)));
  }
}

class Collection extends Resource {
  #model;

  get count() {
    return handle(this).get("count");
  }

  get model() {
    if (!handle(this).get("bits")) return null;
    if (!this.#model || handle(this.#model).isClosed)
      this.#model = make(Model, "open", 0, handle(this).call("save_model").result(0), 0);
    return this.#model;
  }

  save() {
    return handle(this).call("save").result(0);
  }
}

export class Index extends Collection {
  static load = (file) => load(Index, 1, file);

  static async create(model, options) {
    const { metric = "l2" } = check.options(options);
    const of = typeof model === "number" ? [0, check.int32("codeSize", model)] : [modelHandle(model), 0];
    await start();
    return make(Index, "create_index", ...of, check.choice("metric", metric, ["l2", "cosine"]));
  }

  get codeSize() {
    return handle(this).get("bytes");
  }

  add(rows, ids) {
    return this.#add(check.rows(rows), ids);
  }

  addCodes(codes, ids) {
    return this.#add([CODES, check.bytes("codes", codes)], ids);
  }

  #add(rows, ids) {
    const done = handle(this).call("add_rows", ...rows, ...check.optionalIds("ids", ids));
    return done.result(0, BigInt64Array);
  }

  remove(ids) {
    handle(this).call("remove_rows", check.ids("ids", ids));
  }

  search(rows, options) {
    return this.#search(check.rows(rows), options);
  }

  searchCodes(codes, options) {
    return this.#search([CODES, check.bytes("codes", codes)], options);
  }

  #search(rows, options) {
    const { k = 10, effort = 1, allowed } = check.options(options);
    const rules = [check.int32("k", k), check.typed("effort", effort, "number")];
    const only = check.optionalIds("allowed", allowed);
    return neighbours(handle(this).call("search", ...rows, ...rules, ...only));
  }

  within(codes, radius) {
    const values = [check.bytes("codes", codes), check.int32("radius", radius)];
    return neighbours(handle(this).call("within", ...values));
  }
}

export class Gallery extends Collection {
  static load = (file) => load(Gallery, 2, file);

  static async create(model, options) {
    const { nKeypoints = 250 } = check.options(options);
    const values = [modelHandle(model), check.int32("nKeypoints", nKeypoints)];
    return make(Gallery, "create_gallery", ...values);
  }

  get names() {
    return pictures(handle(this).call("pictures")).map(({ name }) => name);
  }

  add(name, image) {
    const done = handle(this).callOn(check.image(image), "add_picture", check.text(name));
    const [keypointCount, isPlain] = done.result(2, Int32Array);
    return { keypointCount, isPlain: !!isPlain, duplicateOf: pictures(done)[0]?.name ?? null };
  }

  remove(name) {
    handle(this).call("remove_picture", check.text(name));
  }

  find(image) {
    return findUntil(this, image, 4);
  }
}

class Sighting {
  constructor(picture, numbers) {
    Object.assign(this, picture);
    this.corners = groups(numbers.subarray(0, 8), 2, (v, at) => ({ x: v[at], y: v[at + 1] }));
    this.homography = numbers.slice(8);
  }

  pose(cameraMatrix, width) {
    if (cameraMatrix?.length !== 9) check.refuse("cameraMatrix", "9 numbers", cameraMatrix);
    const matrices = [...this.homography, ...Array.from(cameraMatrix)];
    const found = pose(matrices, this.width, this.height, check.typed("width", width, "number"));
    if (found) return { rotation: found.slice(0, 9), translation: found.slice(9) };
    throw new RangeError("A pose needs [fx, skew, cx, 0, fy, cy, 0, 0, 1] and a width above 0.");
  }
}

// Private. Fewer than 4 stages find nothing, and serve to time them.
export function findUntil(gallery, image, nStages) {
  const done = handle(gallery).callOn(check.image(image), "find", nStages);
  const numbers = done.result(2, Float32Array);
  return pictures(done).map((one, n) => new Sighting(one, numbers.subarray(17 * n, 17 * n + 17)));
}
