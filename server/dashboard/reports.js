// The list of reports. The address holds the API's own filters.
import { callJson, partChoices, withQuery } from "./api.js";
import { button, field, h, link, select } from "./dom.js";
import { FIGURES } from "./format.js";
import { badge, empty, fitBadge, heading, when } from "./parts.js";
import { compareUrl, go, reportUrl } from "./routes.js";
import { figureColumns, table } from "./table.js";

const PAGE_ROWS = "50";

/** @type {string[]} The ticked estimates. They stay ticked from one page or filter to the next. */
let picked = [];

/** @param {Record<string, string>} query @param {string[][]} parts */
function filters(query, parts) {
  /** @param {string} name @param {string[][]} choices */
  const choice = (name, choices) => select(name, [["", "Any"], ...choices], query[name] ?? "");
  /** @param {string} name @param {string} type */
  const input = (name, type) => h("input", { name, type, value: query[name] ?? "" });
  const form = h(
    "form",
    "controls",
    field("Graph name", input("graph_name", "search")),
    field("Part", choice("target", parts)),
    field("Kind", choice("kind", [["estimate"], ["link"], ["sweep"], ["explore"]])),
    field(
      "Verdict",
      choice("fits", [
        ["true", "Fits"],
        ["false", "Does not fit"],
      ]),
    ),
    field("From (UTC)", input("since", "date")),
    field("Before (UTC)", input("until", "date")),
    h("button", { name: "apply" }, "Apply"),
  );
  for (const menu of form.querySelectorAll("select")) menu.onchange = () => form.requestSubmit();
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    go(withQuery("#/reports", { ...query, ...given, cursor: null }));
  };
  return form;
}

/** @param {ReportRow[]} rows @param {Record<string, string>} query @param {() => void} onPick */
function reportTable(rows, query, onPick) {
  const sort = query.sort ?? "-created_at";
  /** The daemon sorts, since this is one page of many. @param {string} label @param {string} key @param {string} first */
  function sorter(label, key, first) {
    const way = sort === key ? " ↑" : sort === `-${key}` ? " ↓" : "";
    const next = sort === key ? `-${key}` : way ? key : first;
    return h(
      "a",
      { name: key, href: withQuery("#/reports", { ...query, sort: next, cursor: null }) },
      label,
      way,
    );
  }
  /** @param {ReportRow} row */
  const tick = ({ id, graph_name: name }) =>
    h("input", {
      type: "checkbox",
      checked: picked.includes(id),
      ariaLabel: `Compare ${name}`,
      value: id,
      onchange() {
        picked = picked.includes(id)
          ? picked.filter((other) => other !== id)
          : [...picked.slice(-1), id];
        for (const box of list.querySelectorAll("input")) box.checked = picked.includes(box.value);
        onPick();
      },
    });
  const list = table("Reports", rows, [
    { label: "", cell: (row) => row.kind === "estimate" && tick(row) },
    { label: "Graph", style: "name", cell: (row) => link(reportUrl(row.id), row.graph_name) },
    { label: "Part", cell: (row) => row.sku },
    {
      label: "Verdict",
      cell: (row) => (row.fits === null ? badge("plain", row.kind) : fitBadge(row.fits)),
    },
    ...FIGURES.map(({ key, label }, i) => ({
      ...figureColumns[i],
      label: sorter(label, key, key),
      rank: undefined,
    })),
    {
      label: sorter("Made", "created_at", "-created_at"),
      style: "muted",
      cell: (row) => when(row.created_at),
    },
  ]);
  return list;
}

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function reportsView(query) {
  /** @type {[{reports: ReportRow[], next_cursor: string | null}, string[][]]} */
  const [page, parts] = await Promise.all([
    callJson(withQuery("reports", { limit: PAGE_ROWS, ...query })),
    partChoices(),
  ]);
  const compare = button("", () => go(compareUrl(picked[0], picked[1])));
  function showPicks() {
    compare.disabled = picked.length < 2;
    compare.textContent = ["Tick two to compare", "Tick one more", "Compare the two"][
      picked.length
    ];
  }
  showPicks();
  const isFiltered = Object.keys(query).length > 0;
  const nothing = isFiltered
    ? empty("No report matches. ", link("#/reports", "Clear the filters"))
    : empty(
        "There are no reports yet. ",
        link("#/", "Estimate a design"),
        ", or POST one to ",
        h("code", "", "/estimate"),
        ".",
      );
  return {
    title: "Reports",
    content: [
      heading({
        title: "Reports",
        actions: page.reports.length > 0 && compare,
        facts: [query.graph_hash && `graph ${query.graph_hash.slice(0, 12)}`],
      }),
      filters(query, parts),
      page.reports.length ? h("div", "card", reportTable(page.reports, query, showPicks)) : nothing,
      h(
        "p",
        "facts",
        query.cursor &&
          h("span", "", link(withQuery("#/reports", { ...query, cursor: null }), "First page")),
        page.next_cursor &&
          h(
            "span",
            "",
            link(withQuery("#/reports", { ...query, cursor: page.next_cursor }), "Next page"),
          ),
      ),
    ],
  };
}
