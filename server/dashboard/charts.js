// Plots, by Chart.js. Each has a table with the same links, for the keyboard and screen readers.
import { h } from "./dom.js";
import { compact } from "./format.js";
import { colour } from "./theme.js";

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} tone A colour of the style sheet.
 * @property {{x: number, y: number, describe?: string[], open?: () => unknown}[]} points
 * @property {import("chart.js").PointStyle | "none"} [marker]
 * @property {boolean} [isJoined]
 *
 * @typedef {object} Axis
 * @property {string} [title]
 * @property {boolean} [isLogarithmic]
 * @property {string[]} [labels] Names for 0, 1, 2 and so on.
 */

/** @type {Set<import("chart.js").Chart<"scatter">>} */
const charts = new Set();

/** Frees the charts that have left the page, and gives the rest the colours of the moment. */
export function refreshCharts() {
  for (const chart of charts) {
    if (chart.canvas.isConnected) {
      chart.update();
    } else {
      chart.destroy();
      charts.delete(chart);
    }
  }
}

/** @param {number} value */
const isRound = (value) => /^[125]e/.test(value.toExponential());

/**
 * @param {Axis} axis
 * @returns {import("chart.js").ScaleOptions<any>}
 */
function scale({ title, isLogarithmic, labels }) {
  const muted = () => colour("muted"),
    line = () => colour("line");
  /** @param {number} value */
  const callback = (value) =>
    labels ? labels[value] : isLogarithmic && !isRound(value) ? undefined : compact(value);
  return {
    type: isLogarithmic ? "logarithmic" : "linear",
    ...(labels
      ? { min: -0.5, max: labels.length - 0.5 }
      : { beginAtZero: !isLogarithmic, grace: "5%" }),
    title: { display: Boolean(title), text: title, color: muted },
    grid: { color: line, borderColor: line },
    ticks: {
      color: muted,
      callback,
      precision: 0,
      maxRotation: 0,
      maxTicksLimit: isLogarithmic ? 30 : 7,
    },
  };
}

/**
 * @param {string} name
 * @param {Series[]} series The first is drawn on top.
 * @param {Axis} x
 * @param {Axis} y
 */
export function plot(name, series, x, y) {
  const canvas = h("canvas", { role: "img", ariaLabel: name });
  /** @param {{datasetIndex: number, index: number}} at */
  const pointAt = (at) => series[at.datasetIndex].points[at.index];
  /** @param {import("chart.js").ActiveElement[]} under */
  const opener = (under) => under.map((at) => pointAt(at).open).find(Boolean);
  const frame = h("div", "plot", canvas);
  charts.add(
    new Chart(canvas, {
      type: "scatter",
      data: {
        datasets: series.map(({ label, tone, points, marker = "circle", isJoined }) => ({
          label,
          data: points.map((point) => ({ x: point.x, y: point.y })),
          showLine: isJoined,
          borderColor: () => colour(tone),
          backgroundColor: () => colour(tone),
          borderWidth: 2,
          clip: 10,
          ...(marker === "none"
            ? { pointRadius: 0, pointHitRadius: 0, pointHoverRadius: 0 }
            : {
                pointStyle: marker,
                pointRadius: points.length > 80 ? 2 : 4,
                pointHitRadius: 4,
                pointHoverRadius: 6,
              }),
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        scales: { x: scale(x), y: scale(y) },
        interaction: { mode: "nearest", intersect: true },
        onClick: (_, under) => opener(under)?.(),
        onHover: (_, under) => canvas.classList.toggle("pointing", Boolean(opener(under))),
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            filter: (item) => series[item.datasetIndex].marker !== "none",
            callbacks: {
              label: (item) => series[item.datasetIndex].points[item.dataIndex].describe ?? [],
            },
          },
        },
      },
    }),
  );
  return frame;
}

/** @param {Series[]} series */
export const legend = (series) =>
  h(
    "p",
    "legend",
    series.map(({ label, tone, marker, points }) => {
      const key = h("span", `key ${marker ?? "circle"}`);
      key.style.background = `var(--${tone})`;
      return label && points.length > 0 && h("span", "", key, label);
    }),
  );
