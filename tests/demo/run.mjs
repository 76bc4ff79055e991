// `./build.sh demo [--headed]`: an MCP client shops in a real browser, through `tabreins mcp --launch`.
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { styleText } from "node:util";
import { startAgent } from "../support/agent.mjs";
import { DIST } from "../support/product.mjs";
import { startSite } from "../support/site.mjs";
import { teardown } from "../support/teardown.mjs";
import { openShop } from "./shop.mjs";
import { STEPS, assertTaskDone } from "./task.mjs";

const SCREENSHOT = join(DIST, "demo.png");

async function step(agent, what, tool, args) {
  const start = performance.now();
  const result = await agent.call(tool, args);
  const took = `${Math.round(performance.now() - start)} ms`;
  console.log(`\n${styleText("bold", what)}  ${styleText("green", took)}`);
  console.log(styleText("cyan", `> ${tool} ${JSON.stringify(args)}`));
  console.log(result.text.replace(/^/gm, "  "));
  if (result.isError) throw new Error(`the step "${what}" failed`);
  return result;
}

try {
  const site = await startSite();
  const shop = openShop(site);
  const agent = await startAgent({ name: "Demo", flags: ["--launch", ...process.argv.slice(2)] });

  await step(agent, "Start a browser and open the shop", "navigate", { url: shop.url });
  for (const next of STEPS) await step(agent, ...next);
  const { images } = await step(agent, "Take a screenshot", "screenshot", { format: "png" });
  writeFileSync(SCREENSHOT, images[0].data, "base64");

  assertTaskDone(site, shop);
  const [{ name, email, cart }] = shop.customers;
  console.log(`\nThe shop's server has ${name} <${email}>, with ${cart[0].name} in the cart.`);
  console.log(`The screenshot is ${relative(process.cwd(), SCREENSHOT)}.`);
} finally {
  await teardown();
}
