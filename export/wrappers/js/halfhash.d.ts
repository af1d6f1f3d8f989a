type Global<Name> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Type } ? Type : never
  : never;
type Bytes = Uint8Array | Uint8ClampedArray;
type File = Uint8Array | ArrayBuffer | Global<"URL">;
type Ids = Iterable<bigint | number>;

/** Rows of `featureCount` values, one after another. Codes lie likewise. */
export type Rows = Bytes | Int8Array | Int16Array | Float32Array;

/** ImageData is one. */
export interface Pixels {
  data: Bytes;
  width: number;
  height: number;
  /** Bytes from one row to the next. By default rows have no gap. */
  stride?: number;
  /** The default is "rgba". */
  format?: "grey" | "rgb" | "bgr" | "rgba" | "bgra" | "yuyv" | "rgb565le" | "rgb565be";
  /** The clockwise turn that makes it upright. Results are in the turned image. */
  rotation?: 0 | 90 | 180 | 270;
}

export type ImageSource =
  | Pixels
  | Global<"ImageData" | "ImageBitmap" | "OffscreenCanvas" | "VideoFrame">
  | Global<`HTML${"Canvas" | "Image" | "Video"}Element`>;

export interface Point { x: number; y: number }
/** The angle is in degrees. */
export interface Keypoint extends Point { size: number; angle: number; strength: number }
export interface Hit { query: number; index: number; distance: number }
export interface Neighbour { id: bigint; distance: number }
/** The defaults are 10, 1 and every id. More effort is slower and misses less. */
export interface SearchOptions { k?: number; effort?: number; allowed?: Ids }

export interface Sighting {
  name: string;
  /** Of the picture. */
  width: number;
  height: number;
  inliers: number;
  /** In the frame, clockwise from the picture's top left. */
  corners: [Point, Point, Point, Point];
  /** From picture to frame. Matrices are 9 numbers, row by row. */
  homography: Float32Array;
  /** Where the picture's centre is for the camera, in the unit of its real `width`. */
  pose(cameraMatrix: ArrayLike<number>, width: number): {
    rotation: Float32Array;
    translation: Float32Array;
  };
}

declare class Resource {
  protected constructor();
  /** Frees the memory now. Otherwise the garbage collector does. */
  close(): void;
}

export class Model extends Resource {
  static load(file: File): Promise<Model>;
  readonly featureCount: number;
  readonly bitCount: number;
  /** In bytes. */
  readonly codeSize: number;
  readonly fingerprint: bigint;
  readonly kernel: string;
  encode(rows: Rows): Uint8Array;
  /** The strongest keypoints, 1000 by default. It needs a pixel model. */
  extract(image: ImageSource, options?: { nKeypoints?: number }): {
    keypoints: Keypoint[];
    codes: Uint8Array;
  };
  /** By default matches are mutual and pass a ratio test of 0.8, which null turns off. */
  match(
    queries: Bytes,
    database: Bytes,
    options?: { ratio?: number | null; mutual?: boolean; maxDistance?: number },
  ): Hit[];
  knn(queries: Bytes, database: Bytes, k: number): Hit[];
}

export class Index extends Resource {
  static load(file: File): Promise<Index>;
  /** For a model's rows, or for ready codes of so many bytes. */
  static create(of: Model | number, options?: { metric?: "l2" | "cosine" }): Promise<Index>;
  readonly count: number;
  readonly codeSize: number;
  readonly model: Model | null;
  /** Returns the ids, which by default count up. */
  add(rows: Rows, ids?: Ids): BigInt64Array;
  addCodes(codes: Bytes, ids?: Ids): BigInt64Array;
  remove(ids: Ids): void;
  /** A list for each query, nearest first. */
  search(rows: Rows, options?: SearchOptions): Neighbour[][];
  searchCodes(codes: Bytes, options?: SearchOptions): Neighbour[][];
  within(codes: Bytes, radius: number): Neighbour[][];
  save(): ReturnType<Uint8Array["slice"]>;
}

export class Gallery extends Resource {
  static load(file: File): Promise<Gallery>;
  /** Each picture keeps 250 keypoints by default. */
  static create(model: Model, options?: { nKeypoints?: number }): Promise<Gallery>;
  readonly count: number;
  readonly names: string[];
  readonly model: Model;
  /** Replaces a picture of that name. A plain one is hard to find. */
  add(name: string, image: ImageSource): {
    keypointCount: number;
    isPlain: boolean;
    duplicateOf: string | null;
  };
  remove(name: string): void;
  find(image: ImageSource): Sighting[];
  save(): ReturnType<Uint8Array["slice"]>;
}

export {};
