// Starting, following and cancelling one of the server's downloads: /api/downloads/NAME.

import { createElement, ignoreRepeatedClick, setChildren } from "../lib/dom.js";
import { formatSentence } from "../lib/format.js";
import { sleep } from "../lib/functions.js";
import { showError } from "../store/actions.js";
import { fetchJson, sendRequest } from "../store/api.js";
import { config } from "../store/config.js";
import { retryOnReconnect } from "../store/connection.js";
import { createJobProgress } from "./job_progress.js";
import { createActions, createButton, createNote, runExclusively } from "./widgets.js";

const POLL_INTERVAL_MS = 500;

/**
 * Create the controls of the download `name`, which stay current until `signal` aborts.
 *
 * `label` is the start button's text, to which the size is added. `renderInstalled(job)` returns
 * what to show once it is installed. With an `updateLabel`, it can then be started again.
 * `onDone(job)` runs when a download that was seen running succeeds.
 */
export function createDownloadJob(name, { label, updateLabel, renderInstalled, onDone }, signal) {
  const path = `downloads/${name}`;
  const idleContent = createElement("div.download-job");
  const cancelJob = ignoreRepeatedClick(runExclusively(() => sendRequest(path, {}, { method: "DELETE" })));
  const progress = createJobProgress(label, cancelJob);

  async function startJob() {
    await sendRequest(path, {}, { method: "PUT" });
    followJob(true);
  }

  function renderIdle(job) {
    const buttonLabel = job.installed ? updateLabel : label;
    const onStart = ignoreRepeatedClick(runExclusively(startJob));
    return [
      job.state === "failed" && createElement("p.message-box", { role: "alert" }, formatSentence(job.error)),
      job.state === "cancelled" && createNote("The download was cancelled."),
      createActions(
        job.installed && renderInstalled?.(job),
        config.isWritable && buttonLabel && createButton(`${buttonLabel} (${job.size_text})`, onStart),
      ),
    ];
  }

  async function followJob(wasRunning) {
    try {
      const job = await fetchJson(path, {}, signal);
      const isRunning = job.state === "running";
      progress.setProgress(isRunning ? (job.progress ?? { stage: "Starting" }) : null);
      idleContent.hidden = isRunning;
      if (isRunning) return sleep(POLL_INTERVAL_MS).then(() => followJob(true));
      setChildren(idleContent, renderIdle(job));
      if (wasRunning && job.state === "done") onDone?.(job);
    } catch (error) {
      if (signal.aborted) return;
      progress.setProgress(null);
      idleContent.hidden = false;
      if (!retryOnReconnect(error, () => followJob(wasRunning), signal)) showError(error);
    }
  }

  followJob(false);
  return [progress.element, idleContent];
}
