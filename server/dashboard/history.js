// Plots of one design's figures over its commits.
import { legend, plot } from "./charts.js";
import { h } from "./dom.js";
import { FIGURES, number, partName, shortCommit } from "./format.js";
import { card } from "./parts.js";
import { checkUrl, go } from "./routes.js";

/**
 * A commit that was checked again keeps its place, and shows its last result.
 * @param {CheckRow[]} checks The oldest first.
 */
const lastRuns = (checks) => [
  ...new Map(checks.map((check) => [JSON.stringify([check.branch, check.commit]), check])).values(),
];

/** `main`, or else the branch with the most commits. @param {CheckRow[]} checks */
function trunkOf(checks) {
  const branches = [...Map.groupBy(checks, (check) => check.branch)].sort(
    (a, b) => b[1].length - a[1].length,
  );
  return (branches.find(([name]) => name === "main") ?? branches[0])[0];
}

/**
 * A line joins only the trunk's commits: those of other branches do not follow from each other.
 * @param {CheckRow[]} checks
 * @param {Figure} key
 * @returns {import("./charts.js").Series[]}
 */
function seriesOf(checks, key) {
  const trunk = trunkOf(checks);
  const marks = checks.map((check, x) => ({
    x,
    y: check[key],
    isOnTrunk: check.branch === trunk,
    passes: check.status === "pass",
    open: () => go(checkUrl(check.id)),
    describe: [number(check[key]), `${shortCommit(check.commit)} on ${check.branch}`],
  }));
  const passing = marks.filter((mark) => mark.passes);
  return [
    { label: trunk, tone: "accent", points: passing.filter((mark) => mark.isOnTrunk) },
    { label: "Other branches", tone: "faint", points: passing.filter((mark) => !mark.isOnTrunk) },
    {
      label: "Failed",
      tone: "bad",
      marker: "rectRot",
      points: marks.filter((mark) => !mark.passes),
    },
    {
      label: "",
      tone: "accent",
      marker: "none",
      isJoined: true,
      points: marks.filter((mark) => mark.isOnTrunk),
    },
  ];
}

/** @param {string} target @param {CheckRow[]} checks */
function historyCard(target, checks) {
  const labels = checks.map((check) => shortCommit(check.commit).slice(0, 8));
  return card(
    `Over the commits, on ${partName(target)}`,
    legend(seriesOf(checks, "lut_estimated")),
    h(
      "div",
      "multiples",
      FIGURES.filter(({ key }) => checks.some((check) => check[key] > 0)).map(({ key, label }) =>
        h(
          "div",
          "",
          h("h3", "", label, key.endsWith("cycles") && " (cycles)"),
          plot(`${label} by commit`, seriesOf(checks, key), { labels }, {}),
        ),
      ),
    ),
  );
}

/**
 * One for each part, since their figures are not one series.
 * @param {CheckRow[]} checks The oldest first.
 */
export const historyCards = (checks) =>
  [...Map.groupBy(checks, (check) => check.target)].map(([target, own]) =>
    historyCard(target, lastRuns(own)),
  );
