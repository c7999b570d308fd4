import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP proxy on loopback that a test can break. */
export async function startProxy(scope, port) {
  const sockets = new Set();
  const upgraded = new Set();
  let stranded = new Set();
  const proxy = {
    /** New connections are closed at once. */
    refusing: false,
    /** What the server sends is thrown away. */
    deaf: false,
    /** How long what the server sends is held. */
    delayMs: 0,
    /** The WebSockets of this moment stay open at both ends, and carry nothing more. */
    strand() {
      stranded = new Set(upgraded);
    },
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const relay = (from, to, isFromServer) => {
    const pass = (act) => {
      if (stranded.has(from)) return;
      if (isFromServer && proxy.delayMs > 0) setTimeout(act, proxy.delayMs);
      else act();
    };
    sockets.add(from);
    from.setNoDelay();
    from.on("data", (bytes) => !(isFromServer && proxy.deaf) && pass(() => to.write(bytes)));
    from.on("error", () => pass(() => to.destroy()));
    from.on("close", () => sockets.delete(from) && pass(() => to.end()));
  };
  const listener = createServer((client) => {
    if (proxy.refusing) return client.destroy();
    const server = connect(port, "127.0.0.1");
    client.on("data", (bytes) => bytes.includes("Sec-WebSocket-Key") && upgraded.add(client).add(server));
    relay(client, server, false);
    relay(server, client, true);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  scope.after(() => {
    listener.close();
    proxy.cut();
  });
  return Object.assign(proxy, { port: listener.address().port });
}
