// Uses the camera demo as a visitor would, and prints what the page showed at each step as JSON.
// It runs in the folder of the files that test_page.py made, which also judges what it prints.
import { readFile } from "node:fs/promises";

const { launch } = await import(process.env.CHROMIUM_HELPER);
const [servedUrl, hostedUrl] = process.argv.slice(2);
const seen = { errors: [], requests: [] };
let page;

async function open(browser, url, options) {
  page = await (await browser.newContext(options)).newPage();
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.context().on("request", (request) => seen.requests.push(request.url()));
  await page.goto(url);
  await page.locator("#loading").waitFor({ state: "detached" });
}

const button = (name) => page.getByRole("button", { name, exact: true });
const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

async function choose(name, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(name).press("Enter")]);
  await chooser.setFiles(files);
}

async function drop(selector, name) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
      return transfer;
    },
    [name, await readFile(name, "base64")],
  );
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}

const look = () =>
  page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const corners = all("#outlines polygon").map(({ points }) => [...points].map(({ x, y }) => [x, y]));
    return {
      outlines: Object.fromEntries(texts("#labels span").map((name, i) => [name, corners[i]])),
      pictures: texts("#pictures .name"),
      notices: texts(".notice p"),
      stages: texts("#stages dd").map(Number),
      source: texts("[aria-pressed=true]")[0],
      keypoints: all("#keypoints")[0].getAttribute("d").split("M").length - 1,
      overflow: document.documentElement.scrollWidth - innerWidth,
    };
  });

async function useCamera(browser) {
  await open(browser, servedUrl, { permissions: ["camera", "clipboard-read", "clipboard-write"] });
  seen.sample = await look();
  await page.getByRole("switch").press("Space");
  await button("Camera").press("Enter");
  // The film shows one picture, and then another.
  for (const name of ["town", "mountains"]) {
    do {
      await shows("#found", new RegExp(`^Found ${name}$`));
      seen[name] = await look();
    } while (!seen[name].outlines[name]);
  }
  await button("Sample").press("Enter");
  await shows("#found", "terrazzo");
  seen.hasStream = await page.locator("video").evaluate((video) => video.srcObject !== null);

  await button("Open town").press("Enter");
  seen.previewWidth = await page.locator("dialog[open] img").evaluate((img) => img.decode().then(() => img.naturalWidth));
  await page.keyboard.press("Escape");
  // A timer fires during the benchmark only if that leaves the page's thread free.
  seen.whileBusy = await button("Run benchmark").evaluate((run) => {
    run.click();
    return new Promise((resolve) => setTimeout(() => resolve(run.textContent), 200));
  });
  await button("Copy results").press("Enter");
  await shows(".notice", "Copied");
  seen.report = await page.evaluate(() => navigator.clipboard.readText());
}

async function changeGallery(browser) {
  await open(browser, servedUrl, { viewport: { width: 390, height: 844 }, permissions: [] });
  await button("Camera").click();
  await shows(".notice", "instead");
  seen.refused = await look();

  await choose("Add pictures", JSON.parse(await readFile("added.json")));
  await shows("#picture-count", "9 pictures");
  seen.added = await look();
  await button("Remove plain").press("Enter");
  await shows("#picture-count", "8 pictures");

  await choose("Photo…", "turned.jpg");
  await shows("#found", /^Found turned$/);
  seen.photo = await look();
  await drop("#screen", "notes.jpg");
  await shows("#viewer .error", "notes.jpg");
  await drop("#gallery", "damaged.hhg");
  await shows("#gallery .error", "damaged.hhg");
  seen.damaged = await look();

  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
  await drop("#screen", "many.hhg");
  seen.question = await asked;
  const [download] = await Promise.all([page.waitForEvent("download"), button("Save .hhg").press("Enter")]);
  await download.saveAs("saved.hhg");

  await choose("Open .hhg", "many.hhg");
  await shows("#picture-count", "70 pictures");
  await page.getByRole("searchbox").fill("TURN");
  await shows("#found", /^Found turned$/);
  seen.opened = await look();
}

async function useHostedFolder(browser) {
  await open(browser, hostedUrl, { permissions: ["camera"] });
  await button("Camera").click();
  await shows(".notice", "instead");
  seen.hosted = await look();
  await button("Add the bundled pictures").click();
  await shows("#found", "Found mountains, terrazzo, town");
  // Only the policy can stop this fetch, which needs no network.
  const tryFetch = () => fetch("data:,").then(() => "allowed", () => "blocked");
  seen.fetches = [await page.evaluate(tryFetch), await page.workers()[0].evaluate(tryFetch)];
}

async function withBrowser(flags, ...visits) {
  const browser = await launch(flags);
  try {
    for (const visit of visits) {
      await visit(browser);
      await page.context().close();
    }
  } finally {
    await browser.close();
  }
}

const camera = ["--use-fake-device-for-media-stream", "--use-file-for-fake-video-capture=film.mjpeg"];
await withBrowser(camera, useCamera, changeGallery);
await withBrowser(["--use-fake-device-for-media-stream=device-count=0"], useHostedFolder);
console.log(JSON.stringify(seen));
