// Prints the best nanoseconds for each pair of codes that halfhash_knn compares, as JSON.
// node web_search.js halfhash.wasm codes.bin N_BYTES N_QUERIES K
const fs = require("node:fs");

const [wasm, file, ...numbers] = process.argv.slice(2);
const [nBytes, nQueries, k] = numbers.map(Number);
const runtime = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(wasm))).exports;
const codes = fs.readFileSync(file);
const nDatabase = codes.length / nBytes - nQueries;

const PAGE = 65536;
const HIT_BYTES = 12;
const hitsBytes = nQueries * k * HIT_BYTES;
const hits = PAGE * runtime.memory.grow(Math.ceil((hitsBytes + codes.length) / PAGE));
const queries = hits + hitsBytes;
const database = queries + nQueries * nBytes;
new Uint8Array(runtime.memory.buffer).set(codes, queries);

function measure(cpu) {
  let best = Infinity;
  // The first calls run before the engine has optimised them.
  for (const end = performance.now() + 500; performance.now() < end; ) {
    const start = performance.now();
    const status = runtime.halfhash_knn(queries, nQueries, database, nDatabase, nBytes, k, hits, cpu);
    best = Math.min(best, performance.now() - start);
    if (status) throw new Error(`halfhash_knn gave status ${status}`);
  }
  const fields = new Int32Array(runtime.memory.buffer, hits, hitsBytes / 4);
  const indices = [...fields].filter((_, at) => at % 3 === 1);
  return { ns: (best * 1e6) / (nQueries * nDatabase), indices };
}

console.log(JSON.stringify([measure(0), measure(runtime.halfhash_cpu_features())]));
