// One check: what its rules said, how it differs from its baseline, and its report.
import { callJson, withQuery } from "./api.js";
import { changeTable } from "./changes.js";
import { h, link } from "./dom.js";
import { estimateBody } from "./estimate.js";
import { FIGURES, partName, shortCommit } from "./format.js";
import { badge, card, heading, hint, prose, when } from "./parts.js";
import { checkUrl, compareUrl, projectUrl, reportUrl } from "./routes.js";

/** @param {string} status */
export const statusBadge = (status) =>
  badge(status === "pass" ? "good" : status === "fail" ? "bad" : "plain", status);

/** @param {Check} check */
function baselineCard({ baseline, report, notes }) {
  return card(
    "Against the baseline",
    baseline && [
      h(
        "p",
        "facts",
        h(
          "span",
          "",
          link(checkUrl(baseline.id), shortCommit(baseline.commit)),
          ` on ${baseline.branch}`,
        ),
        h("span", "", link(compareUrl(baseline.report_id, report.id), "Compare node by node")),
      ),
      changeTable(
        ["Baseline", "This commit"],
        FIGURES.map(({ key, label }) => ({ label, before: baseline[key], after: report[key] })),
      ),
    ],
    notes.map((note) => hint(prose(note))),
  );
}

/**
 * A commit's status has one link, but the commit has a check for each design.
 * @param {Check} check
 */
async function otherDesigns({ project, branch, commit, design, target }) {
  /** @type {{checks: CheckRow[]}} */
  const { checks } = await callJson(withQuery("checks", { project, branch, commit }));
  const others = checks.filter((other) => other.design !== design || other.target !== target);
  const runs = Map.groupBy(others, (other) => `${other.design} on ${partName(other.target)}`);
  return (
    runs.size > 0 &&
    h(
      "p",
      "facts",
      h("span", "", "Also at this commit:"),
      [...runs].map(([name, [last]]) =>
        h("span", "", link(checkUrl(last.id), name), " ", statusBadge(last.status)),
      ),
    )
  );
}

/**
 * @param {string} id
 * @returns {Promise<View>}
 */
export async function checkView(id) {
  /** @type {Check} */
  const check = await callJson(`checks/${id}`);
  const title = `${check.design} at ${shortCommit(check.commit)}`;
  const failedFirst = check.results.toSorted(
    (a, b) => Number(b.status === "fail") - Number(a.status === "fail"),
  );
  return {
    title,
    content: [
      heading({
        title,
        badges: statusBadge(check.status),
        facts: [
          link(projectUrl(check.project, { design: check.design }), check.project),
          check.branch,
          partName(check.target),
          when(check.created_at),
          link(reportUrl(check.report_id), "Report and downloads"),
        ],
      }),
      await otherDesigns(check),
      h(
        "div",
        "pair",
        card(
          "Rules",
          failedFirst.length === 0 && hint("No rule was applied."),
          h(
            "ul",
            "results",
            failedFirst.map(({ status, message }) =>
              h("li", "", statusBadge(status), h("span", "", prose(message))),
            ),
          ),
        ),
        baselineCard(check),
      ),
      estimateBody(check.report),
    ],
  };
}
