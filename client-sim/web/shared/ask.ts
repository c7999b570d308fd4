import { make } from "./dom";

/** Puts a question over the page. Gives the chosen answer, or nothing if it is cancelled. */
export function ask<Answer extends string>(question: string, ...answers: Answer[]): Promise<Answer | undefined> {
  const buttons = ["Cancel", ...answers].map((text, at) =>
    Object.assign(make("button", at === 1 ? "primary" : "", text), { value: String(at) }),
  );
  const form = Object.assign(make("form", "", ...buttons), { method: "dialog" });
  const dialog = document.body.appendChild(make("dialog", "", make("p", "", question), form));
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(answers[Number(dialog.returnValue) - 1]);
    }),
  );
}
