// The workbench: a design on one side, and its report on the other.
import { ApiError, call, partChoices, withQuery } from "./api.js";
import { refreshCharts } from "./charts.js";
import { classify, EXAMPLES, readDesign } from "./design.js";
import { button, field, fill, h, link, select } from "./dom.js";
import { makeEditor } from "./editor.js";
import { attempt, failure } from "./failure.js";
import { number } from "./format.js";
import { empty, hint } from "./parts.js";
import { reportView } from "./report.js";
import { compareUrl, go, reportUrl } from "./routes.js";
import { makeSettings } from "./settings.js";
import { requestText } from "./stored.js";
import { readSweep } from "./sweep.js";

const DRAFT_KEY = "qord-draft";
const VERBS = { estimate: "Estimate", link: "Check the link", sweep: "Sweep" };

const welcome = () =>
  empty(
    h("h1", "", "Will it fit?"),
    h("p", "", "Paste a design, drop a file on this page, or start from an example."),
    h(
      "ul",
      "examples",
      EXAMPLES.map(([example, label]) => h("li", "", link(withQuery("#/", { example }), label))),
    ),
  );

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
    this.explore = button(
      "Explore trade-offs",
      () => this.form.reportValidity() && this.run("explore"),
    );
    this.result = h("div", "result", welcome());
    this.status = h("p", { className: "hint", role: "status" }, "Ctrl+Enter runs it.");
    /** A new run ends the one before it, which also stops a sweep in the daemon. */
    this.running = new AbortController();
    /** Whether a change of a setting runs the design again. A search is too slow for that. */
    this.followsSettings = false;
    /** @type {(() => void) | undefined} Charts do not outlive a visit to another view. */
    this.drawReport = undefined;
    /** @type {string[]} The ids of the last two different estimates, the newer first. */
    this.estimates = [];
    this.form = this.makeForm();
    this.element = h("div", "workbench", this.form, this.result);
    this.load({ text: sessionStorage.getItem(DRAFT_KEY) ?? "" });
    addEventListener("pagehide", () => this.keepDraft());
  }

  makeForm() {
    const picker = h("input", { type: "file", hidden: true });
    picker.onchange = () => {
      if (picker.files?.[0]) dropFile(picker.files[0]);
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
      this.settings.element,
      h("div", "actions", this.submit, this.explore, this.status),
    );
    this.settings.element.onchange = () => this.followsSettings && form.requestSubmit();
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

  keepDraft() {
    try {
      sessionStorage.setItem(DRAFT_KEY, this.editor.get().text);
    } catch {
      // It is too large, and an older draft must not pass for it.
      sessionStorage.removeItem(DRAFT_KEY);
    }
  }

  showKind() {
    const kind = classify(this.editor.get());
    this.submit.textContent = VERBS[kind.route];
    this.explore.disabled = kind.route !== "estimate";
    this.settings.suit(kind);
  }

  /** @param {import("./design.js").Design} design */
  load(design) {
    this.editor.set(design);
    this.examples.value = "";
    this.showKind();
  }

  /** Loads an example or a stored estimate, with settings. @param {Record<string, string>} query */
  async open(query) {
    const example = EXAMPLES.find(([name]) => name === query.example)?.[0];
    this.load(
      example
        ? await readDesign(new File([await (await call(`dashboard/${example}`)).blob()], example))
        : { text: await requestText(query.report) },
    );
    this.examples.value = example ?? "";
    this.settings.set(query);
    this.run();
  }

  /** @param {AnyReport} report @param {boolean} isStored */
  links(report, isStored) {
    if (!isStored) return hint("The daemon could not store this report, so it has no link.");
    if (!report.kind && report.id !== this.estimates[0])
      this.estimates = [report.id, this.estimates[0]];
    const previous = !report.kind && this.estimates[1];
    return h(
      "p",
      "facts",
      link(reportUrl(report.id), "Link to this report"),
      previous && link(compareUrl(previous, report.id), "Compare with the previous run"),
    );
  }

  /**
   * @param {string} route
   * @param {import("./design.js").Design} design
   * @param {AbortSignal} signal
   * @returns {Promise<{report: AnyReport, isStored: boolean}>}
   */
  async ask(route, design, signal) {
    const url = withQuery(route, { ...this.settings.query(), format: classify(design).format });
    const response = await call(url, design.model ?? design.text, signal);
    if (route !== "sweep")
      return {
        report: await response.json(),
        isStored: response.headers.get("Cache-Control") !== "no-store",
      };
    const report = await readSweep(response, (done, total) => {
      this.status.textContent = `${number(done)} of ${number(total)} points…`;
    });
    return { report, isStored: true };
  }

  /** @param {string} route */
  async run(route = classify(this.editor.get()).route) {
    const design = this.editor.get();
    this.running.abort();
    const { signal } = (this.running = new AbortController());
    this.followsSettings = route === "estimate" || route === "link";
    const started = performance.now();
    this.result.ariaBusy = "true";
    this.status.textContent = "Working…";
    try {
      if (!design.model && !design.text.trim())
        throw new ApiError({
          status: 400,
          title: "There is no design",
          detail: "Paste one, drop a file, or choose an example.",
        });
      const { report, isStored } = await this.ask(route, design, signal);
      if (signal.aborted) return;
      this.status.textContent = `Answered in ${number(Math.ceil(performance.now() - started))} ms.`;
      const links = this.links(report, isStored);
      this.drawReport = () => fill(this.result, links, reportView(report).content);
      this.drawReport();
    } catch (error) {
      if (signal.aborted) return;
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

async function theWorkbench() {
  const parts = await partChoices();
  return (workbench ??= new Workbench(parts));
}

/** Runs a file in the workbench, whichever view is showing. @param {File} file */
export const dropFile = (file) =>
  attempt(async () => {
    const bench = await theWorkbench();
    bench.load(await readDesign(file));
    if (!bench.element.isConnected) go("#/");
    await bench.run();
  });

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function tryView(query) {
  const bench = await theWorkbench();
  if (query.report || EXAMPLES.some(([name]) => name === query.example)) {
    await bench.open(query);
    // Coming back to this address must not undo the edits made since.
    if (location.hash.startsWith("#/?")) history.replaceState(null, "", "#/");
  }
  bench.drawReport?.();
  return { title: "Try it", content: bench.element };
}
