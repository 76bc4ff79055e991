// Runs jobs. A job is `{name, prepare, steps, check}`:
//   prepare(app)              puts fresh data into the application, and gives the task: `{url, ...}`
//   steps(agent, task)        does the work through a `FairAgent`, and gives the answer if the task is a question
//   check(app, task, answer)  judges by the application's own API or files
import { launched } from "../support/launched.mjs";
import { FairAgent } from "./fair-agent.mjs";

/** The newest goes first, because a page may close its popups as it goes. */
async function closeTabs(agent) {
  const tabs = [...(await agent.ok("tabs")).matchAll(/^\[tab (\d+)\]/gm)].map((match) => Number(match[1]));
  for (const tab of tabs.sort((a, b) => b - a)) await agent.ok("tabs", { action: "close", tab });
}

/** Starts an application and a browser that is signed in to it. Gives `{app, browser, attempt}`. */
export async function startWithBrowser(application) {
  const [app, browser] = await Promise.all([application.start(), launched()]);
  await app.signIn?.(browser.agent);
  await closeTabs(browser.agent);

  /** Does `job` once, in a new tab. Gives `{calls, error}`. */
  async function attempt(job) {
    const task = await job.prepare(app);
    const agent = new FairAgent(browser.agent, task.url);
    try {
      await job.check(app, task, await job.steps(agent, task));
      return { calls: agent.calls };
    } catch (error) {
      return { calls: agent.calls, error };
    } finally {
      await closeTabs(browser.agent);
    }
  }
  return { app, browser, attempt };
}

export function transcript(calls) {
  return calls.map(({ tool, args, text, tokens }) => `> ${tool} ${JSON.stringify(args)} (${tokens} tokens)\n${text}\n`).join("\n");
}
