const slowFrameMs = 60;
const restMs = 60;
const restEveryMs = 200;

/**
 * Calls `draw` for each of the display's frames, until it throws. Slow frames leave packets waiting, which to the server
 * looks like a congested link, and it sends ever less. So among slow frames there are rests, in which packets are answered at once.
 */
export function eachFrame(draw: (now: number) => void): void {
  let drawnAt = Infinity;
  let restedAt = 0;
  const frame = (now: number) => {
    const start = performance.now();
    if (start - drawnAt > slowFrameMs && start - restedAt > restEveryMs) {
      drawnAt = Infinity;
      restedAt = start + restMs;
      setTimeout(() => requestAnimationFrame(frame), restMs);
      return;
    }
    drawnAt = start;
    draw(now);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}
