// Joins the parts of the page.

import { setUpBenchmark } from "./ui/benchmark.js";
import { $ } from "./ui/dom.js";
import { onDrop } from "./ui/drops.js";
import { changeGallery, isGalleryFile, setUpGallery } from "./ui/gallery.js";
import { ask } from "./ui/requests.js";
import { searchAgain, showPhoto, showSample } from "./ui/viewer.js";

try {
  await setUpGallery(await ask("start"), searchAgain);
  setUpBenchmark();
  onDrop(async (files, target) => {
    const isOnePhoto = files.length === 1 && !(await isGalleryFile(files[0]));
    if (isOnePhoto && $("#viewer").contains(target)) showPhoto(files[0]);
    else changeGallery(files);
  });
  await showSample();
  $("#loading").remove();
  $("main").inert = false;
} catch (error) {
  $("#loading").classList.add("error");
  $("#loading").textContent = `The demo could not start. ${error.message}`;
}
