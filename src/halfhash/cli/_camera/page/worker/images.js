// Files and bitmaps to upright, opaque pixels of a bounded size.

// A drawing lighter than this on average would fade into white. Python has the same rule.
const LIGHT_DRAWING = 192;

const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Closes the bitmap. */
export function pixelsOf(bitmap, longestSide) {
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.round(side * scale) || 1);
  Object.assign(context.canvas, { width, height });
  // The quick filter skips pixels once it shrinks by more than half.
  context.imageSmoothingQuality = scale < 0.5 ? "high" : "low";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

export async function readPicture(file, longestSide) {
  // This turns a photo as its EXIF says.
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`“${file.name}” is not a picture that this browser can read, or it is damaged. Use a JPEG, PNG or WebP file.`);
  });
  const pixels = pixelsOf(bitmap, longestSide);
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = isLight(pixels.data) ? "black" : "white";
  context.fillRect(0, 0, pixels.width, pixels.height);
  context.globalCompositeOperation = "source-over";
  return context.getImageData(0, 0, pixels.width, pixels.height);
}

function isLight(rgba) {
  let excess = 0;
  for (let i = 0; i < rgba.length; i += 4) {
    const grey = 0.299 * rgba[i] + 0.587 * rgba[i + 1] + 0.114 * rgba[i + 2];
    excess += (grey - LIGHT_DRAWING) * rgba[i + 3];
  }
  return excess > 0;
}

export function asJpeg(pixels) {
  const canvas = new OffscreenCanvas(pixels.width, pixels.height);
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
}
