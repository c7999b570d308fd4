import { ask } from "../shared/ask";
import { byId, part, setText } from "../shared/dom";
import { messageOf } from "../shared/format";
import { type Scope, on } from "./scope";
import { textOf } from "./table";
import type { FieldInfo } from "./types";

/** The form that changes one field of the watched entity, and the button that destroys it. */
export class Editor {
  isAllowed = false;

  private readonly input = byId("value", HTMLInputElement);
  private id: number | undefined;
  private path = "";

  constructor(private readonly scope: Scope) {
    this.offer(undefined);
    on(scope, "edit", "submit", () => this.submit());
    on(scope, "cancel-edit", "click", () => this.close());
    on(scope, "destroy", "click", () => this.destroy());
  }

  /** For this entity, or for none. */
  offer(id: number | undefined): void {
    if (id === undefined || id !== this.id) this.close();
    this.id = id;
    part("destroy").hidden = id === undefined || !this.isAllowed;
  }

  open(path: string, field: FieldInfo, value: unknown): void {
    this.path = path;
    setText(part("edit-field"), path);
    setText(part("edit-problem"), "");
    part("choices").replaceChildren(...field.choices.map((choice) => new Option(choice)));
    // A list offers only the choices that begin with what is typed.
    const text = typeof value === "string" ? value : textOf(value);
    Object.assign(
      this.input,
      field.choices.length > 0 ? { value: "", placeholder: text } : { value: text, placeholder: "" },
    );
    part("edit").hidden = false;
    this.input.focus();
    this.input.select();
  }

  private close(): void {
    part("edit").hidden = true;
  }

  private async submit(): Promise<void> {
    try {
      await this.scope.api.post(`/entities/${this.id ?? 0}/set`, { field: this.path, value: this.input.value });
      this.close();
    } catch (error) {
      setText(part("edit-problem"), messageOf(error));
    }
  }

  private async destroy(): Promise<void> {
    const id = this.id ?? 0;
    if (await ask(`Destroy entity ${id}?`, "Destroy")) await this.scope.api.post(`/entities/${id}/destroy`);
  }
}
