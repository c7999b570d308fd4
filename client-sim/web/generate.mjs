// Turns the wire's schemas into TypeScript, in generated/.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

execFileSync(
  process.env.FLATC ?? "flatc",
  ["--ts", "-o", "generated", "../../schemas/wire.fbs", "../../schemas/schema.fbs"],
  {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    stdio: "inherit",
  },
);
