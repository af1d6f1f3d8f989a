// Prints what page.ts saw, from Vite's build and from its development server.
const { launch, serve } = await import(process.env.CHROMIUM_HELPER);
const { createServer } = await import(process.argv[2]);

const server = await createServer({ logLevel: "silent", server: { host: "127.0.0.1", port: 0 } });
await server.listen();
const browser = await launch();
const results = [];
try {
  for (const url of [await serve("dist"), server.resolvedUrls.local[0]]) {
    const page = await browser.newPage();
    await page.goto(url);
    results.push(await page.evaluate(() => window.looking));
  }
} finally {
  await Promise.all([browser.close(), server.close()]);
}
console.log(JSON.stringify(results));
