import { byId, part, setText } from "../shared/dom";
import { sentence } from "../shared/format";
import { type ApiError, adminToken } from "./api";

/** The form that takes the page's place while the server refuses it. */
export class SignIn {
  isShown = false;

  private readonly token = byId("token", HTMLInputElement);

  constructor(retry: () => void) {
    part("sign-in").addEventListener("submit", (event) => {
      event.preventDefault();
      adminToken.set(this.token.value.trim());
      setText(part("sign-in-problem"), "");
      this.isShown = false;
      retry();
    });
  }

  show({ status, message }: ApiError): void {
    const takesToken = status === 401;
    const wrongToken = adminToken.get() ? "That is not the admin token." : "";
    this.isShown = true;
    document.body.classList.add("signed-out");
    part("token-part").hidden = !takesToken;
    setText(part("sign-in-problem"), takesToken ? wrongToken : sentence(message));
    this.token.select();
  }

  hide(): void {
    document.body.classList.remove("signed-out");
    this.token.value = "";
  }
}
