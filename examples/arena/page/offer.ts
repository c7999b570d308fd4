/** What the server offers to this page, with its token. */
export interface Offer {
  can_join: boolean;
  /** The one room that the token is for. */
  only_room: string | null;
  recording: boolean;
}

const timeoutMs = 5000;

/** Nothing while the server does not answer. */
export async function fetchOffer(token: string): Promise<Offer | undefined> {
  try {
    const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
    const response = await fetch("rooms", { headers: token ? headers : {}, signal: AbortSignal.timeout(timeoutMs) });
    return (await response.json()) as Offer;
  } catch {
    return undefined;
  }
}
