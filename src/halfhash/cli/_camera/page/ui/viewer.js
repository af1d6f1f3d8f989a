// What is being searched: the camera, a chosen photo or the sample.

import { sampleFile } from "../samples.js";
import { closeCamera, openCamera } from "./camera.js";
import { $, notify, onChoose } from "./dom.js";
import { clearOverlay, drawOverlay } from "./overlay.js";
import { markSeen } from "./picture-list.js";
import { clearReadout, showReadout } from "./readout.js";
import { ask } from "./requests.js";

const INSTEAD = "Choose a photo or the sample instead.";

const video = $("video");
const still = $("#frame canvas");
const notices = $("#viewer-notices");
const keypointSwitch = $("#show-keypoints");

// Work that ends after the visitor has moved on is dropped: `choice` counts what was asked for,
// and `shown` is what is on the screen.
let choice = 0;
let shown = null;

export const showPhoto = (file) => showStill("photo", file);
export const showSample = () => showStill("sample", sampleFile("frame"));

/** A still is searched only when something changes. */
export async function searchAgain() {
  if (shown && shown.kind !== "camera") await search(shown, still);
}

async function showStill(kind, file) {
  const mine = choose();
  try {
    const photo = await ask("readPhoto", await file);
    if (mine !== choice) return;
    show(kind, photo.width, photo.height);
    Object.assign(still, { width: photo.width, height: photo.height });
    still.getContext("2d").putImageData(photo, 0, 0);
    await searchAgain();
  } catch (error) {
    notify(notices, "error", error.message);
  }
}

async function showCamera() {
  const mine = choose();
  if (shown?.kind === "camera") closeCamera(video.srcObject); // Some phones open it only once.
  notify(notices, "note", "Waiting for the camera. The browser may ask for your permission.");
  try {
    const stream = await openCamera();
    if (mine !== choice) return closeCamera(stream);
    const source = show("camera", 4, 3, stream);
    notices.replaceChildren();
    stream.getVideoTracks()[0].addEventListener("ended", async () => {
      await showSample();
      notify(notices, "warning", "The camera has stopped, so this is the sample.");
    });
    const searchFrame = async () => {
      if (shown === source && (await search(source, video))) video.requestVideoFrameCallback(searchFrame);
    };
    await video.play(); // Until then Chromium announces frames that cannot be read.
    video.requestVideoFrameCallback(searchFrame);
  } catch (error) {
    if (mine !== choice) return;
    notices.replaceChildren();
    notify(notices, "warning", `${error.message} ${INSTEAD}`);
  }
}

function choose() {
  notices.replaceChildren();
  return ++choice;
}

function show(kind, width, height, stream = null) {
  closeCamera(video.srcObject);
  video.srcObject = stream;
  video.hidden = !stream;
  still.hidden = Boolean(stream);
  for (const button of $(".segments").children) {
    button.setAttribute("aria-pressed", button.id === `use-${kind}`);
  }
  setShape(width, height);
  clearOverlay();
  clearReadout();
  markSeen([]);
  return (shown = { kind });
}

function setShape(width, height) {
  if (width && height) $("#screen").style.setProperty("--ratio", width / height);
}

/** Resolves to whether the frame was searched and is still wanted. */
async function search(source, element) {
  try {
    const options = { live: element === video, withKeypoints: keypointSwitch.checked };
    const result = await ask("find", await createImageBitmap(element), options);
    if (shown !== source) return false;
    drawOverlay(result);
    showReadout(result, options.live);
    markSeen(result.sightings.map(({ name }) => name));
    return true;
  } catch (error) {
    if (shown === source) notify(notices, "error", `The search stopped. ${error.message}`);
    return false;
  }
}

$("#use-camera").addEventListener("click", showCamera);
$("#use-sample").addEventListener("click", showSample);
onChoose($("#use-photo"), $("#photo-file"), ([file]) => showPhoto(file));
keypointSwitch.addEventListener("change", searchAgain);
// A phone's camera changes shape when the phone is turned.
video.addEventListener("resize", () => video.hidden || setShape(video.videoWidth, video.videoHeight));
