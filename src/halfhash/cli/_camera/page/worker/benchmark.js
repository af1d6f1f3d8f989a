// Times the library's calls on the bundled samples, so that devices can be compared.

import { sampleFile } from "../samples.js";
import { readPicture } from "./images.js";
import { milliseconds } from "./timing.js";

const N_ROWS = 10_000;
const FRAME_SIDE = 640;
const N_BATCHES = 9;
// Some browsers round the clock to a millisecond.
const BATCH_MS = 40;

export async function runBenchmark(gallery) {
  const { model } = gallery;
  const frame = await readPicture(await sampleFile("frame"), FRAME_SIDE);
  const photo = await readPicture(await sampleFile("mountains"), FRAME_SIDE);
  const [a, b] = [frame, photo].map((image) => model.extract(image));
  const rows = new Uint8Array(N_ROWS * model.featureCount).map(() => 256 * Math.random());
  const number = (count) => count.toLocaleString("en");
  const size = `${frame.width} × ${frame.height}`;
  const results = [
    {
      name: "Coding",
      work: `a row of ${number(model.featureCount)} bytes to ${number(model.bitCount)} bits`,
      value: (1e6 * time(() => model.encode(rows))) / N_ROWS,
      unit: "ns",
    },
    {
      name: "Extraction",
      work: `${number(a.keypoints.length)} keypoints from ${size}`,
      value: time(() => model.extract(frame)),
      unit: "ms",
    },
    {
      name: "Matching",
      work: `${number(a.keypoints.length)} codes against ${number(b.keypoints.length)}`,
      value: time(() => model.match(a.codes, b.codes)),
      unit: "ms",
    },
    {
      name: "Recognition",
      work: `${size}, ${gallery.find(frame).length} found in a gallery of ${number(gallery.count)}`,
      value: time(() => gallery.find(frame)),
      unit: "ms",
    },
  ];
  const fingerprint = `0x${model.fingerprint.toString(16).padStart(16, "0")}`;
  return { results, setting: `Model ${fingerprint}, kernel ${model.kernel}, one thread, best of ${N_BATCHES} batches` };
}

/** Milliseconds a call. Finding the size of a batch also warms the compiler up. */
function time(call) {
  let repeats = 1;
  while (milliseconds(call, repeats) * repeats < BATCH_MS) repeats *= 2;
  return Math.min(...Array.from({ length: N_BATCHES }, () => milliseconds(call, repeats)));
}
