// This compiles without the types of a browser, and each marked line must fail to.
import { embedded, Gallery, Index, Model, type Neighbour } from "pictures";

const gallery: Gallery = await embedded();
const model: Model = gallery.model;
const image = { data: new Uint8Array(4), width: 2, height: 2, format: "grey" } as const;
const { keypoints, codes } = model.extract(image, { nKeypoints: 5 });
const index = await Index.create(model, { metric: "cosine" });
const ids = index.addCodes(codes, [1, 2n]);
export const nearest: Neighbour[][] = index.search(new Float32Array(128), { k: 1, allowed: ids });
export const numbers: number[] = [keypoints[0].angle, gallery.find(image)[0].corners[3].x];
(await Index.load(index.save())).close();

// @ts-expect-error
gallery.find("photo.png");
// @ts-expect-error
gallery.find({ ...image, rotation: 45 });
// @ts-expect-error
model.encode(new Float64Array(128));
// @ts-expect-error
new Model();
