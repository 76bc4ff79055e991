// Whole jobs in Django's admin, judged by its database.
import { application } from "./apps/django/app.mjs";
import { jobs } from "./apps/django/jobs.mjs";
import { testJobs } from "./apps/suite.mjs";
import { FULL } from "./support/index.mjs";

await testJobs(application, FULL ? jobs : jobs.slice(0, 2));
