// Runs the applications' jobs with a peer. Its script for a job replaces the job's `steps`, and nothing else.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "../../apps/fair-agent.mjs";
import { watchedBrowser } from "../../support/launched.mjs";

/** A peer may answer before the application has stored what it did, which costs it nothing. */
const STORING_MS = 3000;

async function checkSoon(check) {
  for (const deadline = Date.now() + STORING_MS; ; await sleep(100)) {
    try {
      // A check may wait for ever on an endpoint that the peer broke.
      return await Promise.race([check(), sleep(PATIENCE_MS, null, { ref: false }).then(() => assert.fail("the check got no answer"))]);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Starts an application and a peer that is signed in to it. Gives `{attempt}`, as `startWithBrowser` does. */
export async function startWithPeer(application, peer) {
  const [app, connection] = await Promise.all([application.start(), peer.connect(watchedBrowser())]);

  async function call(tool, args) {
    const { text, isError } = await connection.call(tool, args);
    assert.ok(!isError, `${tool} failed: ${text}`);
    return text;
  }

  // An application signs in with Tabreins's `navigate` and `fill`.
  const named = ({ target, value }) => ({ name: target.match(/"(.*)"/)[1], value });
  await app.signIn?.({ ok: (tool, { url, fields }) => (tool === "navigate" ? peer.open(call, url) : peer.fillAndSubmit(call, fields.map(named))) });
  await peer.leaveBlankTab(call);

  async function attempt(job) {
    const task = await job.prepare(app);
    const agent = new peer.Agent(connection, task.url);
    try {
      const answer = await job.steps(agent, task);
      await checkSoon(() => job.check(app, task, answer));
      return { calls: agent.calls };
    } catch (error) {
      return { calls: agent.calls, error };
    } finally {
      await peer.leaveBlankTab(call);
    }
  }
  return { attempt };
}
