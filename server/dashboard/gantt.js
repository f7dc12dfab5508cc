// A Gantt chart. It is a table, so that it can be read as one.
import { h } from "./dom.js";
import { compact, largest } from "./format.js";
import { bar } from "./parts.js";
import { numbers, table } from "./table.js";

/** @typedef {{label: string, start: number, cycles: number, slack?: number, isMarked?: boolean}} Task */

/**
 * The least of 1, 2, 5, 10, 20 and so on that covers the span in six steps.
 * @param {number} span
 */
function tickStep(span) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(span / 6)));
  return power * ([1, 2, 5].find((factor) => 6 * factor * power >= span) ?? 10);
}

/** @param {number} span @param {number} step */
function ruler(span, step) {
  const ticks = [];
  for (let cycle = 0; cycle < 0.95 * span; cycle += step) {
    const tick = h("span", "tick", compact(cycle));
    tick.style.left = `${(100 * cycle) / span}%`;
    ticks.push(tick);
  }
  return h("span", "lane", ticks);
}

/**
 * @param {string} name
 * @param {string} noun What a row is.
 * @param {Task[]} tasks
 * @param {number} [firstRows]
 */
export function gantt(name, noun, tasks, firstRows) {
  const span = Math.max(1, largest(tasks.map((task) => task.start + task.cycles)));
  const step = tickStep(span);
  /** @param {Task} task */
  function lane({ start, cycles, slack = 0, isMarked }) {
    const work = bar(cycles ? (isMarked ? "warn" : "") : "instant", cycles / span, start / span);
    work.hidden = false;
    return h("span", "lane", bar("slack", slack / span, (start - slack) / span), work);
  }
  const chart = table(
    name,
    tasks,
    [
      { label: noun, style: "name", cell: (task) => task.label },
      { label: ruler(span, step), style: "timeline", cell: lane },
      numbers("Start", (task) => task.start),
      numbers("Cycles", (task) => task.cycles),
      ...(tasks.some((task) => task.slack)
        ? [numbers("Slack", (/** @type {Task} */ task) => task.slack ?? 0)]
        : []),
    ],
    { firstRows },
  );
  chart.classList.add("gantt");
  chart.style.setProperty("--step", `${(100 * step) / span}%`);
  return chart;
}
