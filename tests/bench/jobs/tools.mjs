// The tools that do the jobs. `scriptFor` gives a job's steps, or `{cannot: REASON}`, or nothing if no one has tried.
import { existsSync } from "node:fs";
import { startWithBrowser } from "../../apps/jobs.mjs";
import { installPeers } from "../peers.mjs";
import { peer as agentBrowser } from "./agent-browser/agent.mjs";
import { scripts as batches } from "./batches.mjs";
import { peer as playwright } from "./playwright/agent.mjs";
import { startWithPeer } from "./with-peer.mjs";

function peerTool(name, folder, peer) {
  return {
    name,
    isPeer: true,
    prefix: `${folder} `,
    start(application) {
      installPeers();
      return startWithPeer(application, peer);
    },
    async scriptFor(application, job) {
      const file = new URL(`${folder}/${application}.mjs`, import.meta.url);
      return existsSync(file) ? (await import(file)).scripts[job.name] : undefined;
    },
  };
}

export const TOOLS = {
  tabreins: { name: "Tabreins", prefix: "", start: startWithBrowser, scriptFor: (application, job) => job.steps },
  batches: { name: "Tabreins, in batches", prefix: "batches ", start: startWithBrowser, scriptFor: (application, job) => batches[job.name] },
  playwright: peerTool("Playwright MCP", "playwright", playwright),
  "agent-browser": peerTool("agent-browser", "agent-browser", agentBrowser),
};
