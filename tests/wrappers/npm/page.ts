// Finds the pictures of frame.png, as every kind of image, in a page and in a worker.
import { embedded, type ImageSource, type Sighting } from "pictures";

async function look() {
  const [gallery, img] = [await embedded(), new Image()];
  const errors = [img, document.createElement("video")].map((empty) => {
    try {
      return gallery.find(empty);
    } catch (error) {
      return String(error);
    }
  });
  img.src = new URL("./frame.png", import.meta.url).href;
  await img.decode();
  const { width, height } = img;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const [context, offscreen] = [canvas.getContext("2d")!, new OffscreenCanvas(width, height)];
  const video = Object.assign(document.createElement("video"), { muted: true });
  video.srcObject = canvas.captureStream();
  context.drawImage(img, 0, 0);
  offscreen.getContext("2d")!.drawImage(img, 0, 0);
  await video.play();
  const [imageData, bitmap] = [context.getImageData(0, 0, width, height), await createImageBitmap(img)];
  const videoFrame = new VideoFrame(canvas, { timestamp: 0 });
  const blank = new OffscreenCanvas(width, height);
  blank.getContext("2d");
  const images: Record<string, ImageSource> = { img, canvas, offscreen, video, imageData, bitmap, videoFrame, blank };
  const seen: Record<string, Sighting[]> = {};
  for (const [kind, image] of Object.entries(images)) seen[kind] = gallery.find(image);

  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  worker.postMessage(bitmap, [bitmap]);
  seen.worker = await new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  });
  return { seen, errors };
}

Object.assign(window, { looking: look() });
