/** Runs `task` again and again, one at a time, while the page is visible. Returns a function that runs it early. */
export function poll(intervalMs: number, task: () => Promise<void>): () => void {
  let timer: number | undefined;
  let running = false;
  let asked = 0;

  const run = (): void => {
    const turn = ++asked;
    clearTimeout(timer);
    if (running || document.hidden) return;
    running = true;
    void task().finally(() => {
      running = false;
      timer = setTimeout(run, turn === asked ? intervalMs : 0);
    });
  };
  document.addEventListener("visibilitychange", run);
  timer = setTimeout(run);
  return run;
}
