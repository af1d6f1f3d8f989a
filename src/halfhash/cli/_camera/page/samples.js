// The bundled pictures, which samples.py makes.

export const CREDITS = new Map([
  ["mountains", "Photo by Aitzol Berasategi, CC BY 4.0, cropped and scaled."],
  ["terrazzo", ""],
  ["town", ""],
]);

export async function sampleFile(name) {
  const response = await fetch(new URL(`samples/${name}.jpg`, import.meta.url));
  if (!response.ok) throw new Error(`The server has no samples/${name}.jpg.`);
  return new File([await response.blob()], `${name}.jpg`);
}
