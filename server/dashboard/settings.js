// The workbench's controls that override what a design says.
import { field, h, select } from "./dom.js";

const OWN = "As in the design";
const GOALS = [
  ["interval", "Interval"],
  ["latency", "Latency"],
  ["dsp", "DSP"],
  ["lut", "LUT"],
  ["bram", "BRAM"],
];

/** @param {string} name @param {string} step */
const amount = (name, step) =>
  h("input", { name, type: "number", min: "0", step, placeholder: OWN });

/** @param {string[][]} parts */
export function makeSettings(parts) {
  const target = select("target", [["", OWN], ...parts], "");
  const clock = amount("clock_mhz", "any");
  const goal = select("minimize", [["", OWN], ...GOALS], "");
  const interval = amount("max_interval_cycles", "1");
  const controls = [target, clock, goal, interval];
  let usualPart = "";
  return {
    element: h(
      "div",
      "settings",
      field("Part", target),
      field("Clock (MHz)", clock),
      field("Minimise", goal),
      field("Longest interval (cycles)", interval),
    ),

    /**
     * The usual part is never written into the control, where it would override the next design's.
     * @param {import("./design.js").Kind} kind
     */
    suit({ route, lacksTarget }) {
      usualPart = !lacksTarget ? "" : route === "link" ? "U280" : "ZU3EG";
      target.options[0].text = usualPart ? `Default: ${usualPart}` : OWN;
      goal.disabled = interval.disabled = route === "link";
    },

    /** @param {Record<string, string>} query */
    set(query) {
      if (query.target && ![...target.options].some(({ value }) => value === query.target))
        target.append(h("option", { value: query.target }, query.target));
      for (const control of controls) control.value = query[control.name] ?? "";
    },

    /** @returns {import("./api.js").Query} */
    query: () => ({
      ...Object.fromEntries(
        controls.map(({ name, value, disabled }) => [name, disabled ? "" : value]),
      ),
      target: target.value || usualPart,
    }),
  };
}
