// The rows of ./dev bench feel that are about WebAssembly.
import { inLockstep, playUndisturbed, wandering } from "../tests/support/lockstep.mjs";

const row = (what, figures) => console.log(`  ${what.padEnd(34)}${figures}`);
const percentile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Times the whole of each draw() that rolls back. */
async function rollBack(tickRate, entities) {
  const [times, depths] = [[], []];
  let whyNot;
  await inLockstep({ tickRate, seconds: 60, entities }, (client, frame, ticksAhead) => {
    client.setInput({ Controls: { ...wandering(frame), rocket: false } });
    const before = client.stats.corrections;
    const start = process.hrtime.bigint();
    client.draw();
    const milliseconds = Number(process.hrtime.bigint() - start) / 1e6;
    whyNot = client.whyNotPredicting();
    if (frame < 300 || client.stats.corrections === before) return;
    times.push(milliseconds);
    depths.push(ticksAhead);
  });
  const [median, p99] = [0.5, 0.99].map((share) => percentile(times, share)?.toFixed(2));
  const figures = `median ${median} ms, p99 ${p99} ms, over ${percentile(depths, 0.5)} ticks; ${times.length} times`;
  row(`Rolling back ${entities} entities`, whyNot ? `not predicting: ${whyNot}` : figures);
}

for (const tickRate of [30, 60]) {
  console.log(`WebAssembly, ${tickRate} ticks a second`);
  const { corrections, inputsMissed, whyNotPredicting } = await playUndisturbed(tickRate, 10_000);
  row("Corrections in 10,000 ticks", whyNotPredicting || `${corrections}, with ${inputsMissed} inputs missed`);
  for (const entities of [100, 500, 1000]) await rollBack(tickRate, entities);
}
