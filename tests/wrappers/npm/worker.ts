import { embedded } from "pictures";

onmessage = async ({ data }: MessageEvent<ImageBitmap>) => postMessage((await embedded()).find(data));
