export type Handler<Arguments extends unknown[]> = (...values: Arguments) => void;

export class Emitter<Events extends { [Name in keyof Events]: unknown[] }> {
  // The lists are replaced, never edited, so that a handler may subscribe and unsubscribe.
  private readonly handlers: { [Name in keyof Events]?: readonly Handler<Events[Name]>[] } = {};

  /** Returns a function that unsubscribes. */
  on<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): () => void {
    this.handlers[name] = [...(this.handlers[name] ?? []), handler];
    return () => {
      this.handlers[name] = this.handlers[name]?.filter((other) => other !== handler);
    };
  }

  /** @internal */
  emit<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
    const handlers = this.handlers[name];
    if (!handlers) return;
    for (const handler of handlers) {
      try {
        handler(...values);
      } catch (error) {
        throwLater(error);
      }
    }
  }
}

/** A game's mistake is reported as uncaught, but must not leave a packet half applied. */
export function throwLater(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}
