// The projects that have checks, and one project's history.
import { callJson, withQuery } from "./api.js";
import { legend, plot } from "./charts.js";
import { statusBadge } from "./check.js";
import { field, h, link, select } from "./dom.js";
import { FIGURES, number, partName, shortCommit } from "./format.js";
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

/**
 * A line joins only the trunk's commits: those of other branches do not follow from each other.
 * @param {CheckRow[]} checks The oldest first.
 */
function historyCard(checks) {
  const branches = [...Map.groupBy(checks, (check) => check.branch)].sort(
    (a, b) => b[1].length - a[1].length,
  );
  const [trunk] = branches.find(([name]) => name === "main") ?? branches[0];
  /**
   * @param {Figure} key
   * @returns {import("./charts.js").Series[]}
   */
  function seriesOf(key) {
    /** @param {(check: CheckRow) => boolean} belongs */
    const points = (belongs) =>
      checks.flatMap((check, x) =>
        belongs(check)
          ? [
              {
                x,
                y: check[key],
                open: () => go(checkUrl(check.id)),
                describe: [number(check[key]), `${shortCommit(check.commit)} on ${check.branch}`],
              },
            ]
          : [],
      );
    return [
      {
        label: "Failed",
        tone: "bad",
        marker: "rectRot",
        points: points((check) => check.status !== "pass"),
      },
      {
        label: trunk,
        tone: "accent",
        isJoined: true,
        points: points((check) => check.branch === trunk),
      },
      {
        label: "Other branches",
        tone: "faint",
        points: points((check) => check.branch !== trunk && check.status === "pass"),
      },
    ];
  }
  const labels = checks.map((check) => shortCommit(check.commit).slice(0, 8));
  return card(
    "Over the commits",
    legend(seriesOf("lut_estimated")),
    h(
      "div",
      "multiples",
      FIGURES.filter(({ key }) => checks.some((check) => check[key] > 0)).map(({ key, label }) =>
        h(
          "div",
          "",
          h("h3", "", label, key.endsWith("cycles") && " (cycles)"),
          plot(`${label} by commit`, seriesOf(key), { labels }, {}),
        ),
      ),
    ),
  );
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
        ? [historyCard(page.checks.toReversed()), checksCard(page.checks)]
        : empty("This design has no checks on this branch."),
      page.next_cursor &&
        link(
          withQuery("#/project", { name, design, branch, cursor: page.next_cursor }),
          "Older checks",
        ),
    ],
  };
}
