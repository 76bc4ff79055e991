// Whole jobs in Node-RED, judged by its API.
import { application } from "./apps/node-red/app.mjs";
import { jobs } from "./apps/node-red/jobs.mjs";
import { testJobs } from "./apps/suite.mjs";

await testJobs(application, jobs, { onlyInFull: true });
