// The projects that have checks, and one project's history.
import { callJson, withQuery } from "./api.js";

import { statusBadge } from "./check.js";
import { field, h, link, select } from "./dom.js";
import { partName, shortCommit } from "./format.js";
import { historyCards } from "./history.js";
import { card, empty, heading, when } from "./parts.js";
import { checkUrl, go, projectUrl } from "./routes.js";
import { figureColumns, numbers, table } from "./table.js";

const PAGE_ROWS = "200";

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function projectsView({ cursor }) {
  /** @type {{projects: Project[], next_cursor: string | null}} */
  const page = await callJson(withQuery("projects", { cursor }));
  const list = table("Projects", page.projects, [
    { label: "Project", style: "name", cell: ({ name }) => link(projectUrl(name), name) },
    { label: "Last check", cell: (project) => statusBadge(project.last_status) },
    { label: "When", style: "muted", cell: (project) => when(project.last_checked_at) },
    numbers("Checks", (project) => project.checks),
  ]);
  return {
    title: "Projects",
    content: [
      heading({ title: "Projects" }),
      page.projects.length
        ? h("div", "card", list)
        : empty(
            "No project has a check yet. Record one from CI with ",
            h("code", "", "qord check"),
            " or a webhook.",
          ),
      page.next_cursor && link(withQuery("#/projects", { cursor: page.next_cursor }), "Next page"),
    ],
  };
}

/** @param {CheckRow[]} checks */
const checksCard = (checks) =>
  card(
    "Checks",
    table("Checks", checks, [
      {
        label: "Commit",
        style: "name",
        cell: (check) => link(checkUrl(check.id), h("code", "", shortCommit(check.commit))),
      },
      { label: "Branch", style: "name", cell: (check) => check.branch },
      { label: "Status", cell: (check) => statusBadge(check.status) },
      { label: "Part", cell: (check) => partName(check.target) },
      ...figureColumns,
      { label: "When", style: "muted", cell: (check) => when(check.created_at) },
    ]),
  );

/**
 * @param {import("./api.js").Query} query
 * @returns {Promise<{checks: CheckRow[], next_cursor: string | null}>}
 */
const checksOf = (query) => callJson(withQuery("checks", { limit: PAGE_ROWS, ...query }));

/**
 * The designs and branches on offer are those of the newest checks.
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function projectView({ name = "", design, branch = "", cursor }) {
  const recent = (await checksOf({ project: name })).checks;
  if (recent.length === 0)
    return {
      title: name,
      content: [
        heading({ title: name }),
        empty("This project has no checks. ", link("#/projects", "See the projects")),
      ],
    };
  design ??= recent[0].design;
  const page = await checksOf({ project: name, design, branch, cursor });
  /** @param {"design" | "branch"} key */
  const seen = (key) =>
    [...new Set(recent.map((check) => check[key]))].sort().map((value) => [value]);
  const designs = select("design", seen("design"), design);
  const branches = select("branch", [["", "All"], ...seen("branch")], branch);
  designs.onchange = branches.onchange = () =>
    go(projectUrl(name, { design: designs.value, branch: branches.value }));
  return {
    title: name,
    content: [
      heading({ title: name }),
      h("div", "controls", field("Design", designs), field("Branch", branches)),
      page.checks.length
        ? [historyCards(page.checks.toReversed()), checksCard(page.checks)]
        : empty("This design has no checks on this branch."),
      page.next_cursor &&
        link(
          withQuery("#/project", { name, design, branch, cursor: page.next_cursor }),
          "Older checks",
        ),
    ],
  };
}
