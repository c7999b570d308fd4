/**
 * Runs `task` again and again, one at a time, while the page is visible and until the signal is aborted. The task must not
 * fail, and may give a longer wait than `intervalMs`. Returns a function that runs it early.
 */
export function poll(intervalMs: number, task: () => Promise<unknown>, signal?: AbortSignal): () => void {
  let timer: number | undefined;
  let running = false;
  let asked = 0;

  const run = (): void => {
    const turn = ++asked;
    clearTimeout(timer);
    if (running || document.hidden || signal?.aborted) return;
    running = true;
    void task().then((wantedMs) => {
      running = false;
      const waitMs = Math.max(intervalMs, typeof wantedMs === "number" ? wantedMs : 0);
      timer = setTimeout(run, turn === asked ? waitMs : 0);
    });
  };
  document.addEventListener("visibilitychange", run, { signal });
  timer = setTimeout(run);
  return run;
}
