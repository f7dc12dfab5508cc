// The workbench: a design on one side, and its report on the other.
import { ApiError, call, callJson, partChoices, withQuery } from "./api.js";
import { refreshCharts } from "./charts.js";
import { classify, EXAMPLES, readDesign, spellGraph } from "./design.js";
import { button, field, fill, h, link, select } from "./dom.js";
import { makeEditor } from "./editor.js";
import { attempt, failure } from "./failure.js";
import { empty, hint } from "./parts.js";
import { reportView } from "./report.js";
import { compareUrl, reportUrl } from "./routes.js";

const USUAL_PART = "ZU3EG",
  USUAL_CARD = "U280";

/** @param {string[][]} parts */
function makeSettings(parts) {
  const own = "As in the design";
  /** @param {string} name @param {string} step */
  const amount = (name, step) =>
    h("input", { name, type: "number", min: "0", step, placeholder: own });
  return {
    target: select("target", [["", own], ...parts], ""),
    clock_mhz: amount("clock_mhz", "any"),
    minimize: select(
      "minimize",
      [
        ["", own],
        ["interval", "Interval"],
        ["latency", "Latency"],
        ["dsp", "DSP"],
        ["lut", "LUT"],
        ["bram", "BRAM"],
      ],
      "",
    ),
    max_interval_cycles: amount("max_interval_cycles", "1"),
  };
}

class Workbench {
  /** @param {string[][]} parts */
  constructor(parts) {
    this.settings = makeSettings(parts);
    this.examples = select("example", [["", "Choose…"], ...EXAMPLES], "");
    this.editor = makeEditor(() => {
      this.examples.value = "";
      this.showKind();
    });
    this.submit = h("button", { className: "primary", name: "run" });
    this.explore = button("Explore trade-offs", () => this.run("explore"));
    this.result = h(
      "div",
      "result",
      empty(
        h("h1", "", "Will it fit?"),
        h(
          "p",
          "",
          "Choose an example, paste a graph, or drop an ONNX model or a v++ config on this page.",
        ),
      ),
    );
    this.status = h("p", { className: "hint", role: "status" }, "Ctrl+Enter runs it.");
    this.latestRun = 0;
    /** @type {(() => void) | undefined} Charts do not outlive a visit to another view. */
    this.drawReport = undefined;
    /** @type {string[]} The ids of the last two different estimates, the newer first. */
    this.estimates = [];
    this.element = h("div", "workbench", this.makeForm(), this.result);
    this.element.ondragover = (event) =>
      event.dataTransfer?.types.includes("Files") && event.preventDefault();
    this.element.ondrop = (event) => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      this.takeFile(file);
    };
    this.load({ text: "" });
  }

  makeForm() {
    const { target, clock_mhz: clock, minimize, max_interval_cycles: interval } = this.settings;
    const picker = h("input", { type: "file", hidden: true });
    picker.onchange = async () => {
      if (picker.files?.[0]) await this.takeFile(picker.files[0]);
      picker.value = "";
    };
    this.examples.onchange = () =>
      this.examples.value && attempt(() => this.open({ example: this.examples.value }));
    const form = h(
      "form",
      "card",
      h(
        "div",
        "controls",
        field("Example", this.examples),
        button("Open a file…", () => picker.click()),
        picker,
      ),
      this.editor.element,
      h(
        "div",
        "settings",
        field("Part", target),
        field("Clock (MHz)", clock),
        field("Minimise", minimize),
        field("Longest interval (cycles)", interval),
      ),
      h("div", "actions", this.submit, this.explore, this.status),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    form.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        form.requestSubmit();
      }
    };
    return form;
  }

  showKind() {
    const { isLink } = classify(this.editor.get());
    this.submit.textContent = isLink ? "Check the link" : "Estimate";
    this.explore.disabled =
      this.settings.minimize.disabled =
      this.settings.max_interval_cycles.disabled =
        isLink;
  }

  /** @param {import("./design.js").Design} design */
  load(design) {
    this.editor.set(design);
    this.showKind();
  }

  /** @param {File} file */
  takeFile(file) {
    return attempt(async () => {
      this.examples.value = "";
      this.load(await readDesign(file));
      await this.run();
    });
  }

  /** Loads an example or a stored graph, with settings. @param {Record<string, string>} query */
  async open(query) {
    const example = EXAMPLES.find(([name]) => name === query.example)?.[0];
    if (example)
      this.load(
        await readDesign(new File([await (await call(`dashboard/${example}`)).blob()], example)),
      );
    else
      this.load({ text: spellGraph(await callJson(`graphs/${encodeURIComponent(query.graph)}`)) });
    this.examples.value = example ?? "";
    const { target } = this.settings;
    if (query.target && ![...target.options].some(({ value }) => value === query.target))
      target.append(h("option", { value: query.target }, query.target));
    for (const [name, control] of Object.entries(this.settings)) control.value = query[name] ?? "";
    if (example) this.run();
  }

  /** @param {AnyReport} report @param {boolean} isStored */
  links(report, isStored) {
    if (!isStored) return hint("The daemon could not store this report, so it has no link.");
    if (!report.kind && report.id !== this.estimates[0])
      this.estimates = [report.id, this.estimates[0]];
    return h(
      "p",
      "facts",
      h("span", "", link(reportUrl(report.id), "Link to this report")),
      !report.kind &&
        this.estimates[1] &&
        h(
          "span",
          "",
          link(compareUrl(this.estimates[1], report.id), "Compare with the previous run"),
        ),
    );
  }

  /** @param {string} [route] */
  async run(route) {
    const thisRun = ++this.latestRun,
      design = this.editor.get();
    const { isLink, lacksTarget, format } = classify(design);
    if (lacksTarget) this.settings.target.value ||= isLink ? USUAL_CARD : USUAL_PART;
    const given = Object.entries(this.settings).map(([name, { value, disabled }]) => [
      name,
      !disabled && value,
    ]);
    const url = withQuery(route ?? (isLink ? "link" : "estimate"), {
      ...Object.fromEntries(given),
      format,
    });
    const started = performance.now();
    this.result.ariaBusy = "true";
    this.status.textContent = "Working…";
    try {
      const response = await call(url, design.model ?? design.text);
      const report = await response.json();
      if (thisRun !== this.latestRun) return;
      this.status.textContent = `Answered in ${Math.ceil(performance.now() - started)} ms.`;
      const links = this.links(report, response.headers.get("Cache-Control") !== "no-store");
      this.drawReport = () => fill(this.result, links, reportView(report).content);
      this.drawReport();
    } catch (error) {
      if (thisRun !== this.latestRun) return;
      const isUnedited = this.editor.get().text === design.text;
      this.status.textContent = "";
      this.drawReport = undefined;
      fill(
        this.result,
        failure(
          error,
          () => this.run(route),
          error instanceof ApiError && isUnedited && this.editor.reveal(error.problem),
        ),
      );
    }
    this.result.ariaBusy = "false";
    if (this.result.isConnected) refreshCharts();
    this.result.firstElementChild?.scrollIntoView({ block: "nearest" });
  }
}

/** @type {Workbench | undefined} Kept, so that the design is still there after a look at a report. */
let workbench;

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function tryView(query) {
  const parts = await partChoices();
  workbench ??= new Workbench(parts);
  if (query.graph || EXAMPLES.some(([name]) => name === query.example)) {
    await workbench.open(query);
    // Coming back to this address must not undo the edits made since.
    if (location.hash.startsWith("#/?")) history.replaceState(null, "", "#/");
  }
  workbench.drawReport?.();
  return { title: "Try it", content: workbench.element };
}
