// Milliseconds of a call, and of each stage of a recognition.

import { findUntil } from "../halfhash/halfhash.js";

const STAGES = [1, 2, 3, 4];
const MAX_ROUNDS = 8;
const STILL_BUDGET_MS = 400;
const LIVE_INTERVAL_MS = 300;

let liveRounds = [];
let nextLiveRound = 0;

export function milliseconds(call, repeats = 1) {
  const start = performance.now();
  for (let i = 0; i < repeats; i++) call();
  return (performance.now() - start) / repeats;
}

/** Extract, search, vote and verify. */
export function timeStill(gallery, frame) {
  const end = performance.now() + STILL_BUDGET_MS;
  const rounds = [];
  do rounds.push(round(gallery, frame));
  while (rounds.length < MAX_ROUNDS && performance.now() < end);
  return differences(rounds);
}

/** The same over the last frames. A round costs four runs, so most frames get null. */
export function timeLive(gallery, frame) {
  if (performance.now() < nextLiveRound) return null;
  liveRounds = [...liveRounds, round(gallery, frame)].slice(-MAX_ROUNDS);
  nextLiveRound = performance.now() + LIVE_INTERVAL_MS;
  return differences(liveRounds);
}

/** Stops a recognition after each stage in turn. */
function round(gallery, frame) {
  return STAGES.map((nStages) => milliseconds(() => findUntil(gallery, frame, nStages)));
}

function differences(rounds) {
  // A longer run also bounds a shorter one, so no difference is negative.
  const best = STAGES.map((_, i) => Math.min(...rounds.flatMap((ends) => ends.slice(i))));
  return best.map((end, i) => end - (best[i - 1] ?? 0));
}
