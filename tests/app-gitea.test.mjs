// Whole jobs in Gitea, judged by its API and database.
import { application } from "./apps/gitea/app.mjs";
import { jobs } from "./apps/gitea/jobs.mjs";
import { testJobs } from "./apps/suite.mjs";

await testJobs(application, jobs, { onlyInFull: true });
