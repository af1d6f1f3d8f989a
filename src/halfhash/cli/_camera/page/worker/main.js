// The worker: it holds the gallery, and does all the work that could stall the page.

import { embedded, Gallery } from "../halfhash/index.js";
import { runBenchmark } from "./benchmark.js";
import { asJpeg, pixelsOf, readPicture } from "./images.js";
import { timeLive, timeStill } from "./timing.js";

// The longer side in pixels. The library uses no finer detail of a frame.
const FRAME_SIDE = 960;
// This is for the screen and for print. The library needs less.
const PICTURE_SIDE = 1600;

let gallery;

async function load(file) {
  try {
    return await Gallery.load(await file.arrayBuffer());
  } catch (error) {
    throw new Error(`“${file.name}” cannot be opened as a gallery. ${error.message} Your pictures are unchanged.`);
  }
}

const calls = {
  async start() {
    gallery = await embedded();
    return gallery.names;
  },

  async check(file) {
    (await load(file)).close();
  },

  async open(file) {
    const opened = await load(file);
    gallery.close();
    gallery = opened;
    return gallery.names;
  },

  async add(name, file) {
    const pixels = await readPicture(file, PICTURE_SIDE);
    const preview = await asJpeg(pixels);
    return { ...gallery.add(name, pixels), preview };
  },

  remove(name) {
    const before = gallery.count;
    gallery.remove(name);
    if (gallery.count === before) throw new Error(`“${name}” cannot be removed here, since its name is not UTF-8. Use “halfhash gallery --remove”.`);
  },

  save: () => new Blob([gallery.save()], { type: "application/octet-stream" }),

  readPhoto: (file) => readPicture(file, PICTURE_SIDE),

  find(bitmap, { live, withKeypoints }) {
    const frame = pixelsOf(bitmap, FRAME_SIDE);
    return {
      width: frame.width,
      height: frame.height,
      sightings: gallery.find(frame).map(({ name, corners }) => ({ name, corners })),
      keypoints: withKeypoints ? gallery.model.extract(frame).keypoints : [],
      stages: (live ? timeLive : timeStill)(gallery, frame),
    };
  },

  benchmark: () => runBenchmark(gallery),
};

// One call at a time, so that none sees another's half-done work.
let lastCall = Promise.resolve();

onmessage = ({ data: { name, args } }) => {
  lastCall = lastCall
    .then(async () => postMessage({ result: await calls[name](...args) }))
    .catch((error) => postMessage({ error: error.message }));
};
