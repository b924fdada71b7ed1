/** The thread in which logs are read as records, bundled by itself. */
import { workerData } from "node:worker_threads";
import { serveJobs } from "../../kernel/bounded-thread";
import type { LogFormat } from "./formats/format";
import { grammarOf } from "./reading/grammar";
import { answer, type Job } from "./reading/jobs";

const grammar = grammarOf(workerData as LogFormat[]);

serveJobs((job: Job) => answer(job, grammar));
