// Runs in a project that has installed the package `pictures`. GOLDEN is tests/golden.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import test from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { embedded, Gallery, Index, Model } from "pictures";
import { memorySize } from "./node_modules/pictures/runtime.js";

const file = (name) => readFileSync(`${process.env.GOLDEN}/${name}`);
const golden = JSON.parse(file("wrappers.json"));
const data = Buffer.from(golden.frame, "base64");
const frame = { ...golden.find[0].image, data };
const TYPES = { uint8: Uint8Array, int8: Int8Array, int16: Int16Array, float32: Float32Array };

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => Buffer.from(text, "hex");
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const flat = (records) => records.flatMap(Object.values);

function assertNear(found, wanted, margin) {
  assert.equal(found.length, wanted.length);
  wanted.forEach((x, at) => assert.ok(Math.abs(found[at] - Math.fround(x)) <= margin, `${found}`));
}

function assertNeighbours(found, { offsets, ids, distances }, margin) {
  const lengths = offsets.slice(1).map((end, at) => end - offsets[at]);
  assert.deepEqual(found.map((list) => list.length), lengths);
  assert.deepEqual(found.flat().map(({ id }) => String(id)), ids);
  assertNear(found.flat().map(({ distance }) => distance), distances, margin);
}

// These two come first, so that no earlier test has left room in the memory.
test("10,000 frames do not grow the memory", async () => {
  const gallery = await embedded();
  const look = (n) => {
    const image = n % 100 ? { ...frame, width: 40 + (n % 37), height: 48 } : frame;
    gallery.find({ ...image, rotation: 90 * (n % 4) });
    gallery.model.extract(image);
    if (n % 10 === 0) assert.throws(() => gallery.find({ ...image, stride: 1 }), RangeError);
  };
  for (let n = 0; n < 200; n++) look(n);
  const size = memorySize();
  for (let n = 0; n < 10_000; n++) look(n);
  assert.equal(memorySize(), size);
});

test("objects that are dropped unclosed are freed", async () => {
  const size = memorySize();
  for (let n = 0; n < 40; n++) {
    (await Index.create(512)).addCodes(new Uint8Array(512_000));
    globalThis.gc();
    await pause(1);
  }
  assert.ok(memorySize() - size < 8 * 512_000, `It grew by ${memorySize() - size} bytes.`);
});

test("rows of each type give Python's codes", async () => {
  for (const { model: name, fingerprint, type, rows, codes } of golden.encode) {
    const model = await Model.load(file(name));
    assert.equal(model.fingerprint, BigInt(`0x${fingerprint}`));
    assert.equal(hex(model.encode(TYPES[type].from([0, ...rows]).subarray(1))), codes);
    assert.equal(codes.length / 2 / model.codeSize, rows.length / model.featureCount);
    assert.equal(model.codeSize, Math.ceil(model.bitCount / 8));
    assert.equal(model.kernel, "wasm-simd");
  }
});

test("images of each format give Python's keypoints and matches", async () => {
  const model = await Model.load(file("pixels.hhm"));
  for (const { image, n_keypoints: nKeypoints, keypoints, codes } of golden.extract) {
    const found = model.extract({ ...image, data }, { nKeypoints });
    assertNear(flat(found.keypoints), keypoints, 0);
    assert.equal(hex(found.codes), codes);
  }
  const { queries, database, ruled } = golden.match;
  const codes = [unhex(queries), unhex(database)];
  assert.deepEqual(flat(model.knn(...codes, 2)), golden.match.two_nearest);
  assert.deepEqual(flat(model.match(...codes)), golden.match.default);
  const rules = { ...ruled, maxDistance: ruled.max_distance };
  assert.deepEqual(flat(model.match(...codes, rules)), ruled.hits);
});

test("an index gives Python's neighbours", async () => {
  for (const { index: name, k, rows, ...wanted } of golden.search) {
    const [index, codes] = [await Index.load(file(name)), unhex(wanted.codes)];
    const search = (options) =>
      rows ? index.search(Float32Array.from(rows), options) : index.searchCodes(codes, options);
    const margin = name === "cosine.hhi" ? 0.001 : 0;
    assert.equal(index.count, wanted.count);
    assert.equal(index.model === null, rows === null);
    assertNeighbours(search({ k }), wanted.nearest, margin);
    const allowed = wanted.allowed.map(BigInt);
    assertNeighbours(search({ k, allowed }), wanted.nearest_allowed, margin);
    assertNeighbours(index.within(codes, wanted.radius), wanted.within, 0);
  }
});

// The package has search loops of its own.
test("codes of every length have the distances of a count of bits", async () => {
  let seed = 1;
  const random = (n) => Uint8Array.from(Array(n), () => (seed = (seed * 48271) % 2147483647) >> 8);
  const ones = (byte) => byte.toString(2).replaceAll("0", "").length;
  const scan = (query, codes) =>
    Array.from({ length: codes.length / query.length }, (_, row) => [
      row,
      query.reduce((sum, byte, at) => sum + ones(byte ^ codes[row * query.length + at]), 0),
    ]).sort((a, b) => a[1] - b[1]);
  for (const size of [1, 4, 7, 8, 15, 16, 17, 32, 48, 130, 512]) {
    const [index, codes, query] = [await Index.create(size), random(103 * size), random(size)];
    index.addCodes(codes);
    const found = index.searchCodes(query, { k: 9 })[0].map((n) => [Number(n.id), n.distance]);
    assert.deepEqual(found, scan(query, codes).slice(0, 9));
  }
  for (const name of ["half.hhm", "mixed.hhm", "pixels.hhm"]) {
    const model = await Model.load(file(name));
    const size = model.codeSize;
    const [queries, codes] = [random(35 * size), random(50 * size)];
    for (const k of [1, 2, 5]) {
      const wanted = Array.from({ length: 35 }, (_, n) =>
        scan(queries.subarray(n * size, n * size + size), codes).slice(0, k).map((hit) => [n, hit]),
      );
      assert.deepEqual(flat(model.knn(queries, codes, k)), wanted.flat(3));
    }
  }
});

test("a changed index saves Python's file", async () => {
  const { model, rows, ids, removed, sha256: wanted } = golden.changed_index;
  const index = await Index.create(await Model.load(file(model)));
  assert.deepEqual([...index.add(Float32Array.from(rows), ids.map(BigInt))].map(String), ids);
  index.remove(removed.map(Number));
  assert.equal(sha256(index.save()), wanted);
});

test("a gallery gives Python's sightings and poses", async () => {
  const gallery = await embedded();
  const picture = ({ name, width, height }) => [name, width, height];
  for (const { image, camera, real_width: width, sightings } of golden.find) {
    const found = gallery.find({ ...image, data });
    assert.deepEqual(found.map(picture), sightings.map(picture));
    sightings.forEach((wanted, at) => {
      const pose = found[at].pose(camera, width);
      assertNear(flat(found[at].corners), wanted.corners, 0.1);
      assertNear(found[at].homography, wanted.homography, 0.1);
      assertNear(pose.rotation, wanted.rotation, 0.01);
      assertNear(pose.translation, wanted.translation, 0.01);
    });
  }
});

test("a changed gallery saves Python's file", async () => {
  const { added, image, removed, names, sha256: wanted } = golden.changed_gallery;
  const gallery = await Gallery.load(new Uint8Array(file("pictures.hhg")).buffer);
  gallery.add(added, { ...image, data });
  gallery.remove(removed);
  assert.deepEqual(gallery.names, names);
  assert.equal(sha256(gallery.save()), wanted);
});

test("adding a picture says what is wrong with it", async () => {
  const gallery = await Gallery.create((await embedded()).model, { nKeypoints: 200 });
  const added = { keypointCount: 200, isPlain: false, duplicateOf: null };
  assert.deepEqual(gallery.add("a", frame), added);
  assert.equal(gallery.add("b", frame).duplicateOf, "a");
  assert.ok(gallery.add("c", { ...frame, data: new Uint8Array(data.length) }).isPlain);
  assert.equal(gallery.count, 3);
});

test("bad arguments throw, and leave the object usable", async () => {
  const gallery = await embedded();
  const [model, index, [seen]] = [gallery.model, await Index.create(4), gallery.find(frame)];
  const code = new Uint8Array(4);
  const wrongTypes = [
    () => new Model(),
    () => model.encode([1, 2]),
    () => model.encode(new Float64Array(128)),
    () => model.extract(null),
    () => model.extract(frame, 500),
    () => model.extract({ ...frame, width: "9" }),
    () => model.match(code),
    () => gallery.add(7, frame),
    () => index.remove("12"),
    () => index.addCodes(code, ["1"]),
    () => seen.pose([1], 1),
  ];
  const wrongValues = [
    () => model.encode(new Uint8Array(127)),
    () => model.encode(new Float32Array(128).fill(NaN)),
    () => model.extract(frame, { nKeypoints: 2 ** 32 + 5 }),
    () => model.extract({ ...frame, height: frame.height + 1 }),
    () => model.extract({ ...frame, format: "gray" }),
    () => model.extract({ ...frame, rotation: 45 }),
    () => model.knn(new Uint8Array(), new Uint8Array(), 1.5),
    () => index.add(code),
    () => index.addCodes(code, [2n ** 63n]),
    () => index.addCodes(code, [2 ** 53]),
    () => index.addCodes(code, [1, 2]),
    () => index.searchCodes(code, { effort: NaN }),
    () => seen.pose(Array(9).fill(0), 1),
  ];
  for (const call of wrongTypes) assert.throws(call, { name: "TypeError", message: /\.$/ }, `${call}`);
  for (const call of wrongValues) assert.throws(call, RangeError, `${call}`);
  await assert.rejects(Index.create(0), RangeError);
  await assert.rejects(Gallery.create(index), TypeError);
  await assert.rejects(Gallery.create(await Model.load(file("half.hhm"))), /pixel model/);
  assert.deepEqual(gallery.find(frame)[0], seen);
});

test("a closed object throws, and what it gave lives on", async () => {
  const gallery = await embedded();
  const [model, [seen]] = [gallery.model, gallery.find(frame)];
  gallery.close();
  gallery.close();
  for (const call of [() => gallery.find(frame), () => gallery.count, () => gallery.model])
    assert.throws(call, /closed/);
  assert.equal(seen.pose(golden.find[0].camera, 1).translation.length, 3);
  assert.equal(model.extract(frame, { nKeypoints: 3 }).keypoints.length, 3);
  model.close();
  await assert.rejects(Index.create(model), /closed/);
});

test("damaged files and files of another kind are refused", async () => {
  for (const [Type, name] of [[Model, "half.hhm"], [Index, "model.hhi"], [Gallery, "pictures.hhg"]]) {
    const bytes = file(name);
    await assert.rejects(Type.load(bytes.subarray(0, -9)), /cut short/);
    await assert.rejects(Type.load(new Uint8Array()), /not one of halfhash's/);
    await assert.rejects(Type.load(name), TypeError);
    bytes[bytes.length >> 1] ^= 1;
    await assert.rejects(Type.load(bytes), /checksum/);
  }
  await assert.rejects(Model.load(file("pictures.hhg")), /is a gallery, and a model is needed/);
});
