import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP proxy on loopback that a test can break. */
export async function startProxy(scope, port) {
  const sockets = new Set();
  const proxy = {
    /** New connections are closed at once. */
    refusing: false,
    /** What the server sends is thrown away. */
    deaf: false,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const relay = (from, to, passes) => {
    sockets.add(from);
    from.setNoDelay();
    from.on("data", (bytes) => passes() && to.write(bytes));
    from.on("error", () => to.destroy());
    from.on("close", () => sockets.delete(from) && to.end());
  };
  const listener = createServer((client) => {
    if (proxy.refusing) return client.destroy();
    const server = connect(port, "127.0.0.1");
    relay(client, server, () => true);
    relay(server, client, () => !proxy.deaf);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  scope.after(() => {
    listener.close();
    proxy.cut();
  });
  return Object.assign(proxy, { port: listener.address().port });
}
